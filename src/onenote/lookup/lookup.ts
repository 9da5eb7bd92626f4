import { Failure, isFailure, ignoreFailure } from '../../core/failure.ts';
import type { Container, ContainerOf, ContainerType } from '../../model/directory.ts';
import { isGraphId } from '../../graph/ids.ts';
import type { Notebook, Root } from '../../model/model.ts';
import { parseLink, type Link } from '../../model/link.ts';
import { bestMatches, type MatchedBy } from '../../model/names.ts';
import { placeIn, placeOutsideTree, type LocatedPage, type Place } from '../../model/places.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { Found, CachePolicy } from '../sources/trees.ts';
import {
  childNamed,
  isOneOf,
  KIND,
  kindsOf,
  loosest,
  pick,
  sectionOnPath,
  withPathHint,
  type Match,
} from './containers.ts';
import { LinkResolver } from './links.ts';
import { pageTitled } from './titles.ts';

export interface Names {
  notebookName: string;
  sectionGroupName?: string | undefined;
  sectionName: string;
}

/** Looser than the shapes that Graph is known to use: what has a digit and no space or slash is left for Graph to judge. */
export const isPageId = (reference: string): boolean => /^(?=.*\d)[\w!.-]+$/.test(reference);

export type Search<T> = (lookup: Lookup) => Promise<T>;

/** Looks in what is known already, and asks OneNote only if that does not hold it. */
export async function lookUp<T>(context: ReadContext, root: Root | undefined, search: Search<T>): Promise<T> {
  try {
    return await search(new Lookup(context, root, 'cached'));
  } catch (error) {
    if (!isFailure(error, 'not_found')) throw error;
    return search(new Lookup(context, root, 'current'));
  }
}

/**
 * For a write, which must not act on a name that by now belongs to something else. Only the branch of the tree that leads to the
 * target is checked, unless that shows a change. An ambiguous name still costs no request.
 */
export async function lookUpNow<T extends Place | Found>(
  context: ReadContext,
  root: Root | undefined,
  search: Search<T>,
): Promise<T> {
  const pathOf = (found: Place | Found): string =>
    'path' in found ? found.path : found.directory.pathOf(found.container);
  const known = await lookUp(context, root, search);
  const branch = splitPath(pathOf(known)).slice(0, 'path' in known ? -1 : undefined);
  const checked = await ignoreFailure(search(new Lookup(context, root, 'current', branch)), 'not_found');
  return checked && pathOf(checked) === pathOf(known)
    ? checked
    : search(new Lookup(context, root, 'current'));
}

/** Turns an id, a pasted link, a path or names into the thing meant. `root` is the one that the caller named, if any. */
export class Lookup {
  readonly #context: ReadContext;
  readonly #root: Root | undefined;
  readonly #policy: CachePolicy;
  readonly #branch: string[] | undefined;

  constructor(context: ReadContext, root: Root | undefined, policy: CachePolicy, branch?: string[]) {
    this.#context = context;
    this.#branch = branch;
    this.#root = root;
    this.#policy = policy;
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
      if (this.#policy === 'cached' || !isGraphId(reference) || !isFailure(error, 'not_found')) throw error;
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
      return this.#context.pages.byId({ root: this.#root ?? 'me', id: reference });
    }

    const [notebookName = '', ...names] = reference.replace(/^\//, '').split('/');
    if (names.length < 2) {
      throw new Failure(
        'bad_input',
        'A page is named by its id, a OneNote link, or its whole path, such as "Notebook/Section/Title".',
        'To find it by its title alone, use search_pages.',
      );
    }
    const { container, directory } = await this.#notebookNamed(notebookName, names.slice(0, -2));
    const { section, title } = withPathHint(directory, container, names, () =>
      sectionOnPath(directory, container, names),
    );
    return this.#titled(placeIn(directory, section), title);
  }

  async #container(reference: string, types: readonly ContainerType[]): Promise<Found> {
    const link = parseLink(reference);
    if (link) {
      const resolver = this.#follow(link);
      return types.includes('section') ? resolver.section() : this.#opened(await resolver.notebook());
    }
    const cached = this.#context.trees.cached(reference);
    if (cached) return cached;
    const [first = '', ...names] = splitPath(reference);
    if (names.length > 0) return this.#containerAt(first, names, types);
    const directory = await this.#context.trees.of(this.#root ?? 'me', this.#policy, this.#branch);
    const identified = directory.get(reference);
    if (identified) return { container: identified, directory };
    if (isGraphId(reference)) {
      // A notebook that was shared by link is in no tree.
      const isWorthAsking = this.#policy === 'current' && types.includes('notebook');
      const address = { root: this.#root ?? 'me', id: reference };
      const notebook =
        isWorthAsking && (await ignoreFailure(this.#context.reader.notebook(address), 'not_found'));
      if (notebook) return this.#opened(notebook);
      throw new Failure(
        'not_found',
        `No ${kindsOf(types)} has that id.`,
        'List them again for a current one. For a team notebook, pass its siteId or groupId.',
      );
    }

    if (types.includes('notebook')) return this.#notebookNamed(first);
    const candidates = [...directory.sections, ...directory.groups].filter(
      (item) => isOneOf(item, types) && this.#isInRoot(item),
    );
    return { container: pick(directory, first, candidates, kindsOf(types)).match, directory };
  }

  async #containerAt(notebookName: string, names: string[], types: readonly ContainerType[]): Promise<Found> {
    // Whoever asks for a group goes on to look inside it, and so needs more than the branch.
    const groupNames = types.includes('sectionGroup') ? undefined : names.slice(0, -1);
    const found: Found = await this.#notebookNamed(notebookName, groupNames);
    const { directory: tree, container: notebook } = found;
    const follow = (parent: Container, name: string, index: number): Container =>
      childNamed(tree, parent, name, index === names.length - 1 ? types : (['sectionGroup'] as const));
    return { ...found, container: withPathHint(tree, notebook, names, () => names.reduce(follow, notebook)) };
  }

  /** With `groupNames`, only the groups of those names need to be read, each inside the one before. */
  async #notebookNamed(
    name: string,
    groupNames?: string[],
  ): Promise<Found<ContainerOf<'notebook'>> & { matchedBy: MatchedBy }> {
    const { trees, mirror } = this.#context;
    const branch = groupNames ? [name, ...groupNames] : this.#branch;
    const root = this.#root ?? bestMatches(name, mirror?.directory.notebooks ?? [])[0]?.root ?? 'me';
    const all = await trees.of(root, this.#policy, branch);
    const { match, matchedBy } = pick(
      all,
      name,
      all.notebooks.filter((item) => this.#isInRoot(item)),
      KIND.notebook,
    );
    return { ...(await this.#opened(match, branch)), matchedBy };
  }

  async #opened(notebook: Notebook, branch = this.#branch): Promise<Found<ContainerOf<'notebook'>>> {
    const directory = await this.#context.trees.inside(notebook, this.#policy, branch);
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
    const [known, ...copies] = pageGuid ? (this.#context.mirror?.pagesWithLinkGuid(pageGuid) ?? []) : [];
    if (known && copies.length === 0) return known;

    const { container, directory } = await this.#follow(link).section();
    const place = placeIn(directory, container);
    const { pages: source } = this.#context;
    const pages = source.currentListing(place) ?? (await source.liveListing(place)).pages;
    return (
      pages.find(({ page }) => pageGuid && page.linkGuid === pageGuid) ??
      pageTitled(pageTitle ?? '', pages, place)
    );
  }

  async #titled(place: Place, title: string): Promise<LocatedPage> {
    return pageTitled(title, await this.#context.pages.candidates(place, title, this.#policy), place);
  }

  #follow(link: Link): LinkResolver {
    return new LinkResolver(this.#context, link, this.#root, this.#policy, this.#branch);
  }

  #isInRoot(container: Container): boolean {
    return this.#root === undefined || container.root === this.#root;
  }
}

/** No container's name can hold either kind of slash. */
const splitPath = (path: string): string[] => path.split(/[/\\]/).filter((name) => name.trim());
