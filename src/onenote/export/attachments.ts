import { posix } from 'node:path';
import { extension } from 'mime-types';
import { isFailure, type Failure } from '../../core/failure.ts';
import { joinNotes } from '../../core/notes.ts';
import { sha256 } from '../../core/signing.ts';
import { version } from '../../core/version.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import type { Resource } from '../../page/render.ts';
import type { DrawnTiles, PageSource } from '../../workers/workers.ts';
import { pathOf } from '../rows.ts';
import type { ExportRun } from './run.ts';
import { safeFileName } from './file-names.ts';
import type { PlannedNote } from './layout.ts';
import type { SourceRecord } from './manifest.ts';

const HASH_LENGTH = 10;

/**
 * Saves one page's pictures, files and handwriting. Their paths come from their bytes, so they cannot collide, and
 * do not change with the page's title. What an earlier run saved is neither fetched nor drawn again.
 */
export class PageAttachments {
  readonly paths = new Set<string>();
  /** A sentence for each that is missing. */
  readonly gaps: string[] = [];
  readonly #run: ExportRun;
  readonly #note: PlannedNote;
  readonly #failures = new Map<string, Failure>();

  constructor(run: ExportRun, note: PlannedNote) {
    this.#run = run;
    this.#note = note;
  }

  /** Resolves to its path, unless it could not be had. */
  async resource({ id, kind, name, mimeType }: Resource): Promise<string | undefined> {
    const saved = await this.#saveOnce(id, name ?? 'A picture', async () => {
      const bytes = await this.#fetch(id);
      if (kind === 'image') return { paths: [this.#saveImage('image', mimeType, bytes)], note: null };
      const folder = posix.join(this.#note.attachmentFolder, hashOf(bytes));
      const path = posix.join(folder, safeFileName(name ?? 'attachment', folder));
      return { paths: [this.#save(path, bytes)], note: null };
    });
    return saved?.paths[0];
  }

  /** The ink, drawn over what it marks. Call it after `resource`, so that the pictures under it cost no request. */
  handwriting(page: PageSource): Promise<SourceRecord | undefined> {
    // A drawing that has a frame in place of a picture is made again once the picture can be had.
    const source = [
      'ink',
      version,
      fingerprintOf({ ...page, html: page.html ?? '' }),
      ...this.#failures.keys(),
    ];
    return this.#saveOnce(sha256(source.join()), 'The handwriting', async () => {
      const paths: string[] = [];
      const notes = new Set<string | null>();
      for (let next: number | null = 1; next !== null;) {
        const drawn: DrawnTiles = await this.#run.workers.drawPage(page, 'ink', next, (id) =>
          this.#bytesOf(id),
        );
        paths.push(
          ...drawn.pictures.map(({ mimeType, bytes }) => this.#saveImage('handwriting', mimeType, bytes)),
        );
        notes.add(drawn.note);
        next = drawn.nextTile;
      }
      return { paths, note: joinNotes(...notes) };
    });
  }

  async #saveOnce(
    source: string,
    label: string,
    make: () => Promise<SourceRecord>,
  ): Promise<SourceRecord | undefined> {
    const { folder, retries, report } = this.#run;
    const known = folder.manifest.sources.get(this.#keyOf(source));
    const saved = known?.paths.every((path) => folder.has(path)) ? known : await retries.item(make);
    if (isFailure(saved)) {
      this.#failures.set(source, saved);
      this.gaps.push(`${label} is missing. ${saved.what}`);
      report.failure(pathOf(this.#note.located), `${label} is missing.`, saved);
      return undefined;
    }
    folder.manifest.sources.set(this.#keyOf(source), saved);
    for (const path of saved.paths) this.paths.add(path);
    return saved;
  }

  /** Hashed, because the manifest's keys ignore case and ids do not. */
  #keyOf(source: string): string {
    return sha256(`${this.#note.attachmentFolder}/${source}`);
  }

  async #fetch(id: string): Promise<Uint8Array> {
    return (await this.#run.sources.open()).pages.resource(this.#note.located, id);
  }

  async #bytesOf(id: string): Promise<Uint8Array> {
    const { folder, retries } = this.#run;
    const failure = this.#failures.get(id);
    if (failure) throw failure;
    const [path] = folder.manifest.sources.get(this.#keyOf(id))?.paths ?? [];
    return (path && folder.readUnedited(path)) || retries.run(() => this.#fetch(id));
  }

  #saveImage(prefix: string, mimeType: string | null, bytes: Uint8Array): string {
    const name = `${prefix}-${hashOf(bytes)}.${(mimeType?.startsWith('image/') && extension(mimeType)) || 'png'}`;
    return this.#save(posix.join(this.#note.attachmentFolder, name), bytes);
  }

  #save(path: string, bytes: Uint8Array): string {
    const { folder, report } = this.#run;
    if (folder.write(path, bytes) === 'kept')
      report.remark(path, 'Not written, because something else is in its place.');
    return path;
  }
}

const hashOf = (bytes: Uint8Array): string => sha256(bytes).slice(0, HASH_LENGTH);
