import { isoTime } from '../../core/clock.ts';
import { Failure } from '../../core/failure.ts';
import type { FileScan, LocalGroup, LocalNotebook } from '../../local-files/model.ts';
import type { Section, Tree } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { startRead } from '../ingest/ingest.ts';
import type { Observation } from '../ingest/observation.ts';
import type { FileSource, FoundFile } from './file-source.ts';

const idOf = (key: string): string => `file-${key}`;

/** OneNote's files on a disk, in place of an account. They are only ever read. */
export class DiskSource implements FileSource {
  readonly kind = 'disk';
  readonly #mirror: Dependencies;
  readonly #paths: string[];
  #scan: FileScan | undefined;

  constructor(mirror: Dependencies, paths: string[]) {
    this.#mirror = mirror;
    this.#paths = paths;
  }

  async tree(): Promise<Observation<'tree'>> {
    const start = startRead(this.#mirror);
    const { notebooks, groups, sections, problems } = await this.#rescan();
    const container = ({ key, name, modifiedAt }: LocalNotebook) =>
      ({
        root: 'me',
        id: idOf(key),
        displayName: name,
        createdDateTime: null,
        lastModifiedDateTime: isoTime(modifiedAt),
      }) as const;
    const child = (group: LocalGroup) => ({
      ...container(group),
      notebookId: idOf(group.notebookKey),
      parentGroupId: group.parentGroupKey && idOf(group.parentGroupKey),
    });
    const unknown = { isDefault: null, webUrl: null };
    const tree: Tree = {
      notebooks: notebooks.map((each) => ({
        ...container(each),
        ...unknown,
        isShared: null,
        userRole: null,
        clientUrl: null,
      })),
      groups: groups.map(child),
      sections: sections.map((each) => ({
        ...child(each),
        ...unknown,
        linkGuid: null,
        fileVersion: each.version,
      })),
      unreadIds: [],
      problems: problems.map(({ path, cause }) => `"${path}": ${cause}`),
    };
    return { kind: 'tree', start, root: 'me', tree };
  }

  async find({ id, fileVersion }: Section): Promise<FoundFile> {
    const findIn = (scan?: FileScan) => scan?.sections.find(({ key }) => idOf(key) === id);
    const known = findIn(this.#scan);
    // Another process may have made the latest scan.
    const file = known?.version === fileVersion ? known : findIn(await this.#rescan());
    if (!file) throw new Failure('not_found', 'The file is no longer there.', 'List the sections again.');
    // If the file has changed again, the next tree shows another version, and it is read once more.
    return {
      ...file,
      version: fileVersion ?? file.version,
      isGuess: false,
      load: () => Promise.resolve(file.locator),
    };
  }

  async #rescan(): Promise<FileScan> {
    const { scanFiles } = await import('../../local-files/scan.ts');
    return (this.#scan = await scanFiles(this.#paths, this.#scan));
  }
}
