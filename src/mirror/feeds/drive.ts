import { DAY } from '../../core/clock.ts';
import { Failure } from '../../core/failure.ts';
import { DriveFailure } from '../../graph/drive/failure.ts';
import type { SectionFile } from '../../graph/drive/locate.ts';
import type { ContainerOf } from '../../model/directory.ts';
import { stampOf, type Root, type Section } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { ingest, startRead } from '../ingest/ingest.ts';
import { usedUp, type RunLimits } from '../sync/run-limits.ts';
import type { FileSource, FoundFile } from './file-source.ts';

/** Section files in OneDrive and SharePoint, whose quota is far larger than OneNote's. */
export class DriveSource implements FileSource {
  readonly kind = 'drive';
  readonly #mirror: Dependencies;
  readonly #maxBytes: number;
  /** By run and notebook, so that each run asks about a notebook's folder once, even if that fails. */
  readonly #locating = new WeakMap<RunLimits, Map<string, Promise<Record<string, SectionFile>>>>();

  constructor(mirror: Dependencies, maxBytes: number) {
    this.#mirror = mirror;
    this.#maxBytes = maxBytes;
  }

  /** Those of `roots` whose files the sign-in may read. */
  async reachable(roots: Root[]): Promise<Set<Root>> {
    const reaches = await Promise.all(roots.map((root) => this.#mirror.gate.drive.reaches(root)));
    return new Set(roots.filter((_, index) => reaches[index]));
  }

  async find(section: Section, limits: RunLimits): Promise<FoundFile> {
    const file = (await this.#filesBeside(section, limits))[section.id];
    if (!file)
      throw new Failure('not_found', 'The drive has no file for this section.', 'OneNote is asked instead.');
    const load = () =>
      this.#send(limits, () => this.#mirror.gate.drive.download(file, this.#maxBytes, limits.budget));
    return { ...file, isGuess: file.matchedBy === 'name', load };
  }

  /** What was found before will do unless the section has changed since. */
  #filesBeside(section: Section, limits: RunLimits): Promise<Record<string, SectionFile>> {
    const { replica, gate } = this.#mirror;
    const stored = replica.state.get('files', section.notebookId);
    const isFresh = stored && stored.at >= stampOf(section) && gate.graphNow() - stored.at < DAY;
    if (isFresh && stored.bySection[section.id]) return Promise.resolve(stored.bySection);

    const ofRun = this.#locating.get(limits) ?? new Map<string, Promise<Record<string, SectionFile>>>();
    this.#locating.set(limits, ofRun);
    const locating = ofRun.get(section.notebookId) ?? this.#locate(section.notebookId, limits);
    ofRun.set(section.notebookId, locating);
    return locating;
  }

  async #locate(notebookId: string, limits: RunLimits): Promise<Record<string, SectionFile>> {
    const { directory } = this.#mirror.replica.status;
    const notebook = directory.get(notebookId) as ContainerOf<'notebook'>;
    const start = startRead(this.#mirror);
    const found = await this.#send(limits, () =>
      this.#mirror.gate.drive.locate(notebook, directory, limits.budget),
    );
    const bySection = Object.fromEntries(found);
    await ingest(this.#mirror, { kind: 'files-located', start, notebookId, bySection });
    return bySection;
  }

  #send<T>(limits: RunLimits, request: () => Promise<T>): Promise<T> {
    return limits.send(request).catch((error: unknown) => {
      throw error instanceof DriveFailure && error.reason === 'interrupted' ? usedUp('time') : error;
    });
  }
}
