import { Failure } from '../core/failure.ts';
import type { Child, Container, ContainerOf, ContainerType, Directory } from '../model/directory.ts';
import { stampOf, type Notebook, type RecentNotebook, type Root } from '../model/model.ts';
import { current, withNotes, type Fresh } from '../mirror/index.ts';
import { parseLink } from '../model/link.ts';
import { LinkResolver } from './lookup/links.ts';
import { lookUp, type Names } from './lookup/lookup.ts';
import { hasTitle, pagesTitled } from './lookup/titles.ts';
import type { MatchedBy } from '../model/names.ts';
import { rowOf, type LocatedPage, type PageRow } from '../model/places.ts';
import { listedRowOf, type ListedRow, type RowOptions } from './rows.ts';
import type { ReadContext, Sources } from './sources/sources.ts';
import { newestFirst, windowOf, type SortKey, type Window, type Windowed } from './window.ts';

type PageOrder = 'modified' | 'order';
export type MirroredNotebook = Notebook & { pagesMirrored: boolean; pagesActive: boolean };

/** What lies in a container, with the directory that gives each child's path. */
export type Contents = Fresh<{ root: Root; directory: Directory; children: Child[] }>;

interface ListingOptions {
  root: Root | undefined;
  order: PageOrder;
  window: Window;
}
type Listing<Row> = Fresh<Windowed<Row> & { root: Root }>;

const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'base' });
const byName = (a: Container | Notebook, b: Container | Notebook): number =>
  collator.compare(a.displayName, b.displayName);

const SORT_KEYS: Record<PageOrder, (located: LocatedPage) => SortKey> = {
  modified: ({ page, modifiedAt }) => newestFirst(page.id, modifiedAt),
  order: ({ page }) => [page.order ?? Number.MAX_SAFE_INTEGER, page.id],
};

/** Notebooks, sections and the pages of one section. */
export class Catalog {
  readonly #sources: Sources;

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  async notebooks(root: Root = 'me'): Promise<Fresh<{ root: Root; notebooks: MirroredNotebook[] }>> {
    const context = await this.#openFor(root);
    const directory = context.mirror?.hasTree(root) ? await context.trees.of(root, 'cached') : undefined;
    const notebooks =
      directory?.notebooks.filter((notebook) => notebook.root === root) ??
      (await context.reader.notebooks(root));
    return {
      root,
      notebooks: notebooks.toSorted(byName).map((notebook) => withMirroring(context, notebook)),
      freshness: directory ? context.trees.freshnessOf(directory, root) : current(),
    };
  }

  async linkedNotebook(url: string, root: Root | undefined): ReturnType<Catalog['notebooks']> {
    const link = parseLink(url);
    if (!link)
      throw new Failure(
        'bad_input',
        'url is not a OneNote link.',
        'Pass a link that starts with https: or onenote:.',
      );
    const context = await this.#sources.open();
    const notebook = await new LinkResolver(context, link, root, 'current').notebook();
    return { root: notebook.root, notebooks: [withMirroring(context, notebook)], freshness: current() };
  }

  async recentNotebooks(includePersonal: boolean): Promise<Fresh<{ notebooks: RecentNotebook[] }>> {
    const { reader, mirror } = await this.#sources.open();
    if (mirror?.isOnDisk) {
      const notebooks = mirror.directory.notebooks
        .toSorted((a, b) => stampOf(b) - stampOf(a))
        .map(({ displayName, lastModifiedDateTime }) => ({
          displayName,
          lastAccessedTime: lastModifiedDateTime,
          sourceService: null,
          webUrl: null,
        }));
      return { notebooks, freshness: mirror.treeFreshness('me') };
    }
    return { notebooks: await reader.recentNotebooks(includePersonal), freshness: current() };
  }

  /** Each group is followed by what it holds, if `recursive`. */
  async contents(
    reference: string,
    types: readonly Exclude<ContainerType, 'section'>[],
    options: { root: Root | undefined; recursive: boolean },
  ): Promise<Contents> {
    const context = await this.#openFor(options.root);
    const found = await lookUp(context, options.root, (lookup) => lookup.container(reference, types));
    const { root } = found.container;
    const notebook = found.directory.notebookOf(found.container);
    const directory = await context.trees.inside(notebook, context.trees.policyFor(root));
    const container = directory.get(found.container.id);
    if (!container)
      throw new Failure('not_found', 'That section group no longer exists.', 'List its notebook again.');

    const below = (parent: Container): Child[] =>
      directory
        .childrenOf(parent)
        .toSorted(byName)
        .flatMap((child) => [child, ...(options.recursive ? below(child) : [])]);
    return {
      root,
      directory,
      children: below(container),
      freshness: context.trees.freshnessOf(directory, root, container),
    };
  }

  /** Every section of one notebook or of a whole root, by name. */
  async allSections(
    notebookReference: string | undefined,
    named: Root | undefined,
  ): Promise<Omit<Contents, 'children'> & { sections: ContainerOf<'section'>[] }> {
    const { children, ...contents } = notebookReference
      ? await this.contents(notebookReference, ['notebook'], { root: named, recursive: true })
      : await this.#contentsOfRoot(named ?? 'me');
    return { ...contents, sections: children.filter((child) => child.type === 'section').sort(byName) };
  }

  pages(section: string, options: ListingOptions): Promise<Listing<PageRow>>;
  pages(section: string, options: ListingOptions & RowOptions): Promise<Listing<ListedRow>>;
  async pages(section: string, options: ListingOptions & RowOptions): Promise<Listing<ListedRow>> {
    const context = await this.#openFor(options.root);
    const place = await lookUp(context, options.root, (lookup) => lookup.section(section));
    const { pages, freshness } = await context.pages.listing(place);
    const { items, next } = windowOf(pages, SORT_KEYS[options.order], options.window);
    const texts = options.preview ? await storedTexts(context, items) : undefined;
    const rows = items.map((located) => listedRowOf(located, options, (id) => texts?.get(id)));
    return { root: place.section.root, items: rows, next, freshness };
  }

  async pagesByName(
    names: Names,
    root: Root | undefined,
    window: Window,
  ): Promise<Fresh<Windowed<PageRow> & { matchedBy: MatchedBy }>> {
    const context = await this.#openFor(root);
    const place = await lookUp(context, root, (lookup) => lookup.namedSection(names));
    const { pages, freshness } = await context.pages.listing(place);
    const { items, next } = windowOf(pages, SORT_KEYS.modified, window);
    return { matchedBy: place.matchedBy, items: items.map(rowOf), next, freshness };
  }

  async pagesTitled(
    names: Names,
    title: string,
    root: Root | undefined,
  ): Promise<Fresh<{ items: PageRow[]; matchedBy: MatchedBy }>> {
    const context = await this.#openFor(root);
    const place = await lookUp(context, root, (lookup) => lookup.namedSection(names));
    const known = await context.pages.listing(place);
    // "No such page" is a claim about OneNote, so it is not made from a listing that may be behind.
    const isDoubtful =
      known.freshness.source === 'mirror' && !known.pages.some(({ page }) => hasTitle(page, title));
    const { pages, freshness } = isDoubtful ? await context.pages.liveListing(place) : known;
    const items = pagesTitled(title, pages, place).map(rowOf);
    const several =
      items.length > 1 && 'Several pages have this title; tell them apart by date, or read them.';
    return { items, matchedBy: place.matchedBy, freshness: withNotes(freshness, several) };
  }

  async #contentsOfRoot(root: Root): Promise<Contents> {
    const context = await this.#openFor(root);
    const directory = await context.trees.of(root, context.trees.policyFor(root));
    const partial = directory.notebooks.find(
      (notebook) => notebook.root === root && directory.isPartial(notebook),
    );
    return {
      root,
      directory,
      children: directory.sections.filter((section) => section.root === root),
      freshness: context.trees.freshnessOf(directory, root, partial),
    };
  }

  /** A site or group outside the mirror is read live, so a refresh would do nothing for it. */
  async #openFor(root: Root | undefined): Promise<ReadContext> {
    const context = await this.#sources.open();
    if (context.mirror?.followsRoot(root ?? 'me') && !context.mirror.isOnDisk) await context.mirror.refresh();
    return context;
  }
}

/** The typed text of those pages that the mirror has read. */
async function storedTexts(
  { mirror }: ReadContext,
  wanted: LocatedPage[],
): Promise<Map<string, string> | undefined> {
  return mirror?.typedTexts(wanted.map(({ page }) => page.id));
}

function withMirroring({ mirror }: ReadContext, notebook: Notebook): MirroredNotebook {
  return {
    ...notebook,
    pagesMirrored: mirror?.selects(notebook) ?? false,
    pagesActive: mirror?.isActive(notebook) ?? false,
  };
}
