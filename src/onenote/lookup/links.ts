import { unescape } from 'node:querystring';
import { Failure, isFailure } from '../../core/failure.ts';
import type { ContainerOf } from '../../graph/directory.ts';
import type { Notebook, Root } from '../../graph/model.ts';
import type { Link } from '../link.ts';
import { foldCase } from '../names.ts';
import type { Visit } from '../sources/sources.ts';
import type { Found, Want } from '../sources/trees.ts';
import { pick } from './containers.ts';

const plainUrl = (url: string): string => foldCase(unescape(url)).replace(/^onenote:|\/+$/g, '');

/** Follows a pasted link as far as containers go. Its GUIDs and address count before any name in it. */
export class LinkTrail {
  readonly #visit: Visit;
  readonly #link: Link;
  readonly #root: Root;
  readonly #want: Want;

  constructor(visit: Visit, link: Link, root: Root | undefined, want: Want) {
    this.#visit = visit;
    this.#link = link;
    this.#root = root ?? link.root ?? 'me';
    this.#want = want;
  }

  async section(): Promise<Found<ContainerOf<'section'>>> {
    const { sectionGuid, sectionName, groupNames, folderNames, notebookUrl } = this.#link;
    if (!sectionGuid && !sectionName) {
      throw new Failure(
        'bad_input',
        'That link leads to a notebook, not to a section or page.',
        'Pass it to list_sections, or copy the link of a section or page.',
      );
    }
    const withGuid = (sections: ContainerOf<'section'>[]) =>
      sections.filter(({ linkGuid }) => sectionGuid && linkGuid === sectionGuid);
    const own = await this.#visit.trees.of(this.#root, this.#want);
    const [known, ...copies] = withGuid(own.sections);
    if (known && copies.length === 0) return { container: known, directory: own };

    const { container: notebook, directory } = notebookUrl
      ? await this.notebook()
      : { container: undefined, directory: own };
    const sections = notebook ? directory.sectionsIn(notebook) : directory.sections;
    const [identified, ...others] = withGuid(sections);
    if (identified && others.length === 0) return { container: identified, directory };

    const folders = [...folderNames, ...groupNames].map(foldCase);
    const named = sections.filter(({ displayName }) => foldCase(displayName) === foldCase(sectionName ?? ''));
    const placed = named.filter((section) => {
      const groups = directory
        .lineageOf(section)
        .slice(1, -1)
        .map(({ displayName }) => foldCase(displayName));
      const shown = folders.slice(folders.lastIndexOf(foldCase(notebook?.displayName ?? '')) + 1);
      return groups.join('/') === shown.join('/');
    });
    if (named.length === 0) {
      throw new Failure(
        'not_found',
        'The section in that link is not in its notebook under that name.',
        'It may have been renamed or deleted. Copy the link again, or use list_sections.',
      );
    }
    return {
      container: pick(directory, sectionName ?? '', placed.length > 0 ? placed : named, 'section', notebook)
        .match,
      directory,
    };
  }

  async notebook(): Promise<Found<ContainerOf<'notebook'>>> {
    const notebook = await this.findNotebook();
    return {
      container: { ...notebook, type: 'notebook' },
      directory: await this.#visit.trees.inside(notebook, this.#want),
    };
  }

  async findNotebook(): Promise<Notebook> {
    const { notebookUrl, notebookName, folderNames, root } = this.#link;
    if (!notebookUrl)
      throw new Failure(
        'bad_input',
        'That link does not show its notebook.',
        'Copy the link again in OneNote.',
      );
    const { notebooks } = await this.#visit.trees.of(this.#root, this.#want);
    const folder = `${plainUrl(notebookUrl)}/`;
    const listed = notebooks.find(({ webUrl, clientUrl }) =>
      [webUrl, clientUrl].some((url) => url && folder.startsWith(`${plainUrl(url)}/`)),
    );
    if (listed) return listed;

    try {
      return await this.#askGraph(notebookUrl);
    } catch (error) {
      // Graph may not resolve a personal account's links. A work link could name a colleague's notebook of the same name.
      const names = [notebookName, ...folderNames].flatMap((name) => (name ? foldCase(name) : []));
      const named = notebooks.filter(({ displayName }) => names.includes(foldCase(displayName)));
      if (root === 'me' && named[0] && named.length === 1 && isFailure(error)) return named[0];
      throw error;
    }
  }

  /** A section's link gives its folder, which may be a group's, so the folders above it are tried in turn. */
  async #askGraph(
    url: string,
    foldersLeft = this.#link.notebookName ? 1 : this.#link.folderNames.length,
  ): Promise<Notebook> {
    try {
      return await this.#visit.trees.notebookAt(url);
    } catch (error) {
      if (foldersLeft <= 1 || !isFailure(error, 'not_found', 'bad_input')) throw error;
      return this.#askGraph(url.slice(0, url.lastIndexOf('/')), foldersLeft - 1);
    }
  }
}
