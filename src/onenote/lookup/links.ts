import { Failure } from '../../core/failure.ts';
import type { ContainerOf, Directory } from '../../model/directory.ts';
import type { Notebook, Root } from '../../model/model.ts';
import { notebookHolding } from '../../graph/onenote/notebook-lookup.ts';
import type { Link } from '../../model/link.ts';
import { foldCase } from '../../model/names.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { Found, CachePolicy } from '../sources/trees.ts';
import { pick } from './containers.ts';

type Section = ContainerOf<'section'>;

/** Follows a pasted link as far as containers go. Its GUIDs and address count before any name in it. */
export class LinkResolver {
  readonly #trees: ReadContext['trees'];
  /** Files on a disk have no address, so only the names in a link can lead to them. */
  readonly #isOnDisk: boolean;
  readonly #link: Link;
  readonly #root: Root;
  readonly #policy: CachePolicy;
  readonly #branch: string[] | undefined;

  constructor(
    { trees, mirror }: ReadContext,
    link: Link,
    root: Root | undefined,
    policy: CachePolicy,
    branch?: string[],
  ) {
    this.#branch = branch;
    this.#trees = trees;
    this.#isOnDisk = mirror?.isOnDisk ?? false;
    this.#link = link;
    this.#root = root ?? link.root ?? 'me';
    this.#policy = policy;
  }

  /** By address only: a colleague's notebook may well have the same name as one of the user's own. */
  async notebook(): Promise<Notebook> {
    const { notebookUrl } = this.#link;
    if (!notebookUrl) {
      throw new Failure(
        'bad_input',
        'That link does not show its notebook.',
        'Copy the link again in OneNote.',
      );
    }
    const { notebooks } = await this.#trees.of(this.#root, this.#policy, this.#branch);
    const names = [this.#link.notebookName ?? '', ...this.#link.folderNames].map(foldCase);
    const named = this.#isOnDisk
      ? notebooks.find(({ displayName }) => names.includes(foldCase(displayName)))
      : undefined;
    return named ?? notebookHolding(notebookUrl, notebooks) ?? this.#trees.notebookAt(notebookUrl);
  }

  async section(): Promise<Found<Section>> {
    const { sectionGuid, sectionName, notebookUrl } = this.#link;
    if (!sectionGuid && !sectionName) {
      throw new Failure(
        'bad_input',
        'That link leads to a notebook, not to a section or page.',
        'Pass it to list_sections, or copy the link of a section or page.',
      );
    }
    const own = await this.#trees.of(this.#root, this.#policy, this.#branch);
    const known = this.#identified(own.sections);
    if (known) return { container: known, directory: own };
    if (!notebookUrl || this.#isOnDisk) return { container: this.#named(own, own.sections), directory: own };

    const notebook = await this.notebook();
    const directory = await this.#trees.inside(notebook, this.#policy, this.#branch);
    const sections = directory.sections.filter(({ notebookId }) => notebookId === notebook.id);
    return { container: this.#identified(sections) ?? this.#named(directory, sections), directory };
  }

  /** A copied section keeps its GUID, so two that have it settle nothing. */
  #identified(sections: Section[]): Section | undefined {
    const matches = sections.filter(
      ({ linkGuid }) => linkGuid !== null && linkGuid === this.#link.sectionGuid,
    );
    return matches.length === 1 ? matches[0] : undefined;
  }

  #named(directory: Directory, sections: Section[]): Section {
    const { sectionName, folderNames, groupNames } = this.#link;
    const named = sections.filter(({ displayName }) => foldCase(displayName) === foldCase(sectionName ?? ''));
    if (named.length === 0) {
      throw new Failure(
        'not_found',
        'The section in that link is not in its notebook under that name.',
        'It may have been renamed or deleted. Copy the link again, or use list_sections.',
      );
    }
    const isWhereShown = (section: Section): boolean => {
      const [notebookName = '', ...groups] = directory
        .lineageOf(section)
        .slice(0, -1)
        .map((folder) => foldCase(folder.displayName));
      const folders = folderNames.map(foldCase);
      const shown =
        groupNames.length > 0 ? groupNames.map(foldCase) : folders.slice(folders.indexOf(notebookName) + 1);
      return groups.join('/') === shown.join('/');
    };
    const placed = named.filter(isWhereShown);
    return pick(directory, sectionName ?? '', placed.length > 0 ? placed : named, 'section').match;
  }
}
