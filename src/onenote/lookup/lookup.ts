import { Failure, isFailure, ignoreFailure } from '../../core/failure.ts';
import type { Container, ContainerOf, ContainerType } from '../../model/directory.ts';
import { isGraphId } from '../../graph/ids.ts';
import type { Notebook, Root } from '../../model/model.ts';
import { parseLink, type Link } from '../../model/link.ts';
import type { MatchedBy } from '../../model/names.ts';
import { placeIn, placeOutsideTree, type LocatedPage, type Place } from '../../model/places.ts';
import type { Visit } from '../sources/sources.ts';
import type { Found, Want } from '../sources/trees.ts';
import {
  childNamed,
  isOneOf,
  KIND,
  kindsOf,
  loosest,
  pick,
  sectionOnPath,
  type Match,
} from './containers.ts';
import { LinkTrail } from './links.ts';
import { pageTitled } from './titles.ts';

export interface Names {
  notebookName: string;
  sectionGroupName?: string | undefined;
  sectionName: string;
}

/** Looser than the shapes that Graph is known to use: what has a digit and no space or slash is left for Graph to judge. */
export const isPageId = (reference: string): boolean => /^(?=.*\d)[\w!.-]+$/.test(reference);

export type Search<T> = (lookup: Lookup) => Promise<T>;

/** Looks in what is at hand, and asks OneNote only if that does not hold it. */
export async function lookUp<T>(visit: Visit, root: Root | undefined, search: Search<T>): Promise<T> {
  try {
    return await search(new Lookup(visit, root, 'known'));
  } catch (error) {
    if (!isFailure(error, 'not_found')) throw error;
    return search(new Lookup(visit, root, 'current'));
  }
}

/** For a write, which must not act on a name that has since changed hands. An ambiguous name still costs no request. */
export async function lookUpNow<T>(visit: Visit, root: Root | undefined, search: Search<T>): Promise<T> {
  await lookUp(visit, root, search);
  return search(new Lookup(visit, root, 'current'));
}

/** Turns an id, a pasted link, a path or names into the thing meant. `root` is the one that the caller named, if any. */
export class Lookup {
  readonly #visit: Visit;
  readonly #root: Root | undefined;
  readonly #want: Want;

  constructor(visit: Visit, root: Root | undefined, want: Want) {
    this.#visit = visit;
    this.#root = root;
    this.#want = want;
  }

  async container<Type extends ContainerType>(
    reference: string,
    types: readonly Type[],
  ): Promise<Found<ContainerOf<Type>>> {
    const { container, directory } = await this.#container(reference, types);
    if (isOneOf(container, types)) return { container, directory };
    throw new Failure(
      'bad_input',
      `That is the ${KIND[container.type]} "${directory.pathOf(container)}", but a ${kindsOf(types)} is needed.`,
      'list_notebooks and list_sections give the ids.',
    );
  }

  async section(reference: string): Promise<Place> {
    try {
      const { container, directory } = await this.container(reference, ['section']);
      return placeIn(directory, container);
    } catch (error) {
      // A tree does not hold every section that Graph can open: not those of a notebook shared by link.
      if (this.#want === 'known' || !isGraphId(reference) || !isFailure(error, 'not_found')) throw error;
      return placeOutsideTree(this.#root ?? 'me', { sectionId: reference });
    }
  }

  /** A name alone is looked for inside `outer` only. Any other reference has to lead there. */
  async sectionIn({ container: outer, directory }: Found, reference: string): Promise<Found> {
    const sections = directory.sectionsIn(outer);
    const [name = '', ...rest] = splitPath(reference);
    const isName =
      rest.length === 0 && !parseLink(reference) && !isGraphId(reference) && !directory.get(reference);
    if (isName) return { container: pick(directory, name, sections, KIND.section, outer).match, directory };

    const found = await this.container(reference, ['section']);
    if (found.directory.lineageOf(found.container).some(({ id }) => id === outer.id)) return found;
    throw new Failure(
      'bad_input',
      'That section is not in that notebook.',
      'Pass only one of sectionId and notebookId.',
    );
  }

  async namedSection(names: Names): Promise<Place & { matchedBy: MatchedBy }> {
    const { container: notebook, directory, matchedBy } = await this.#notebookNamed(names.notebookName);
    const matches: Match<Container>[] = [{ match: notebook, matchedBy }];
    const parent = (): Container => matches.at(-1)?.match ?? notebook;
    for (const name of splitPath(names.sectionGroupName ?? '')) {
      const groups = directory.descendantsOf(parent()).filter(({ type }) => type === 'sectionGroup');
      matches.push(pick(directory, name, groups, KIND.sectionGroup, parent()));
    }
    const section = pick(
      directory,
      names.sectionName,
      directory.sectionsIn(parent()),
      KIND.section,
      parent(),
    );
    return { ...placeIn(directory, section.match), matchedBy: loosest([...matches, section]) };
  }

  async namedPage(names: Names, title: string): Promise<LocatedPage> {
    return this.#titled(await this.namedSection(names), title);
  }

  async page(reference: string): Promise<LocatedPage> {
    const link = parseLink(reference);
    if (link) return this.#linkedPage(link);
    if (isPageId(reference)) {
      return this.#visit.pages.byId({ root: this.#root ?? 'me', id: reference });
    }

    const [notebookName = '', ...names] = reference.replace(/^\//, '').split('/');
    if (names.length < 2) {
      throw new Failure(
        'bad_input',
        'A page is named by its id, a OneNote link, or its whole path, such as "Notebook/Section/Title".',
        'To find it by its title alone, use search_pages.',
      );
    }
    const { container, directory } = await this.#notebookNamed(notebookName);
    const { section, title } = sectionOnPath(directory, container, names);
    return this.#titled(placeIn(directory, section), title);
  }

  async #container(reference: string, types: readonly ContainerType[]): Promise<Found> {
    const link = parseLink(reference);
    if (link) {
      const trail = new LinkTrail(this.#visit, link, this.#root, this.#want);
      return types.includes('section') ? trail.section() : this.#opened(await trail.notebook());
    }
    const recalled = this.#visit.trees.recall(reference);
    if (recalled) return recalled;
    const directory = await this.#visit.trees.of(this.#root ?? 'me', this.#want);
    const identified = directory.get(reference);
    if (identified) return { container: identified, directory };
    if (isGraphId(reference)) {
      // A notebook that was shared by link is in no tree.
      const isWorthAsking = this.#want === 'current' && types.includes('notebook');
      const address = { root: this.#root ?? 'me', id: reference };
      const notebook =
        isWorthAsking && (await ignoreFailure(this.#visit.reader.notebook(address), 'not_found'));
      if (notebook) return this.#opened(notebook);
      throw new Failure(
        'not_found',
        `No ${kindsOf(types)} has that id.`,
        'List them again for a current one. For a team notebook, pass its siteId or groupId.',
      );
    }

    const [first = '', ...names] = splitPath(reference);
    if (names.length === 0 && !types.includes('notebook')) {
      const candidates = [...directory.sections, ...directory.groups].filter(
        (item) => isOneOf(item, types) && this.#isInRoot(item),
      );
      return { container: pick(directory, first, candidates, kindsOf(types)).match, directory };
    }
    const found: Found = await this.#notebookNamed(first);
    for (const [index, name] of names.entries()) {
      const wanted = index === names.length - 1 ? types : (['sectionGroup'] as const);
      found.container = childNamed(found.directory, found.container, name, wanted);
    }
    return found;
  }

  async #notebookNamed(name: string): Promise<Found<ContainerOf<'notebook'>> & { matchedBy: MatchedBy }> {
    const { trees } = this.#visit;
    const all = await trees.of(this.#root ?? 'me', this.#want);
    const { match, matchedBy } = pick(
      all,
      name,
      all.notebooks.filter((item) => this.#isInRoot(item)),
      KIND.notebook,
    );
    return { ...(await this.#opened(match)), matchedBy };
  }

  async #opened(notebook: Notebook): Promise<Found<ContainerOf<'notebook'>>> {
    const directory = await this.#visit.trees.inside(notebook, this.#want);
    return { container: { ...notebook, type: 'notebook' }, directory };
  }

  async #linkedPage(link: Link): Promise<LocatedPage> {
    const { pageGuid, pageTitle } = link;
    if (!pageGuid && !pageTitle) {
      throw new Failure(
        'bad_input',
        'That link leads to a notebook or section, not to a page.',
        'Pass it to list_sections or list_pages, or use "Copy Link to Page" in OneNote.',
      );
    }
    const [known, ...copies] = pageGuid ? this.#visit.pages.byLinkGuid(pageGuid) : [];
    if (known && copies.length === 0) return known;

    const { container, directory } = await new LinkTrail(this.#visit, link, this.#root, this.#want).section();
    const place = placeIn(directory, container);
    const pages = await this.#visit.pages.of(place, 'current');
    return (
      pages.find(({ page }) => pageGuid && page.linkGuid === pageGuid) ??
      pageTitled(pageTitle ?? '', pages, place)
    );
  }

  async #titled(place: Place, title: string): Promise<LocatedPage> {
    return pageTitled(title, await this.#visit.pages.of(place, this.#want), place);
  }

  #isInRoot(container: Container): boolean {
    return this.#root === undefined || container.root === this.#root;
  }
}

/** No container's name can hold either kind of slash. */
const splitPath = (path: string): string[] => path.split(/[/\\]/).filter((name) => name.trim());
