import { MINUTE } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import { current } from '../../mirror/index.ts';
import { ABOUT_PARTIAL_TREE } from '../../model/directory.ts';
import type { ContainerOf, Directory } from '../../model/directory.ts';
import { placeIn, type LocatedPage, type Place } from '../../model/places.ts';
import { lookUp } from '../lookup/lookup.ts';
import type { ReadContext, Sources } from '../sources/sources.ts';
import type { NoteRecord } from './manifest.ts';
import type { ExportReport } from './report.ts';
import type { Retries } from './retries.ts';

type Notebook = ContainerOf<'notebook'>;

/** Waiting for an index that is being rebuilt is far quicker than reading every page live. */
const INDEX_WAIT = 30 * MINUTE;

/** `hasCurrentCopy`: when the page was listed, the mirror's copy was known to be good. */
export type ListedPage = LocatedPage & { hasCurrentCopy: boolean };

interface Listing {
  pages: ListedPage[];
  /** A page that is not among them does not exist. */
  isCertain: boolean;
}

/** A page's id can change from ours to Graph's, while the GUID in its links stays. */
export const identityOf = ({ page }: LocatedPage): string => page.linkGuid ?? page.id;

const keyOf = (sectionId: string, page: string): string => `${sectionId} ${page}`;

/** All that is to be exported, listed before anything is written, so that a link can lead to any page. */
export class Inventory {
  /** Also those that are not exported, since a folder's name must not depend on which are. */
  allNotebooks: Notebook[] = [];
  /** For each notebook that is exported, by id. */
  readonly directories = new Map<string, Directory>();
  /** By section id. One that could not be read has none. */
  readonly listings = new Map<string, Listing>();
  readonly #pages = new Set<string>();
  readonly #sources: Sources;
  readonly #retries: Retries;
  readonly #report: ExportReport;
  #context: ReadContext | undefined;
  #isOnDisk = false;

  constructor(sources: Sources, retries: Retries, report: ExportReport) {
    this.#sources = sources;
    this.#retries = retries;
    this.#report = report;
  }

  async read(only: string | undefined, onProgress: (sectionsPending: number) => void): Promise<void> {
    const notebooks = await this.#retries.run(() =>
      this.#inContext((context) => this.#choose(context, only)),
    );
    const places: { notebook: Notebook; place: Place }[] = [];
    for (const notebook of notebooks) {
      const directory = await this.#retries.item(() =>
        this.#inContext((context) => treeOf(context, notebook)),
      );
      if (isFailure(directory)) {
        this.#report.failure(notebook.displayName, 'Not exported.', directory);
        continue;
      }
      this.directories.set(notebook.id, directory);
      if (directory.isPartial(notebook)) {
        this.#report.remark(notebook.displayName, ABOUT_PARTIAL_TREE);
        this.#report.isWorthRepeating = true;
      }
      for (const section of directory.sectionsIn(notebook))
        places.push({ notebook, place: placeIn(directory, section) });
    }

    for (const [index, { notebook, place }] of places.entries()) {
      onProgress(places.length - index);
      const listing = await this.#retries.item(() =>
        this.#inContext((context) => this.#list(context, notebook, place)),
      );
      if (isFailure(listing)) this.#report.failure(place.path, 'Not exported.', listing);
      else this.#add(place, listing);
    }
  }

  has({ sectionId, page }: NoteRecord): boolean {
    return this.#pages.has(keyOf(sectionId, page));
  }

  /** Whether the page of an earlier export is known not to be where it was. */
  isGone(note: NoteRecord): boolean {
    if (this.has(note)) return false;
    const listing = this.listings.get(note.sectionId);
    if (listing) return listing.isCertain;
    // A section's file that is not among those given may simply have been left out.
    const directory = this.#isOnDisk ? undefined : this.directories.get(note.notebookId);
    const notebook = directory?.get(note.notebookId);
    return !!directory && !!notebook && !directory.isPartial(notebook) && !directory.get(note.sectionId);
  }

  #add({ section }: Place, listing: Listing): void {
    this.listings.set(section.id, listing);
    for (const page of listing.pages) this.#pages.add(keyOf(section.id, identityOf(page)));
  }

  /** One context is reused until the export is throttled, so that a single refresh shows which copies are current. */
  async #inContext<T>(read: (context: ReadContext) => Promise<T>): Promise<T> {
    try {
      if (!this.#context) {
        this.#context = await this.#sources.open(INDEX_WAIT);
        await this.#context.mirror?.refresh();
      }
      return await read(this.#context);
    } catch (error) {
      if (isFailure(error, 'throttled')) this.#context = undefined;
      throw error;
    }
  }

  /** The user's own notebooks and the mirrored ones of teams, or the one that is named. */
  async #choose(context: ReadContext, only: string | undefined): Promise<Notebook[]> {
    const { trees, mirror } = context;
    this.#isOnDisk = mirror?.isOnDisk ?? false;
    const own = (await trees.of('me', policyOf(context))).notebooks.filter(({ root }) => root === 'me');
    const ofTeams = mirror?.directory.notebooks.filter((each) => each.root !== 'me' && mirror.selects(each));
    this.allNotebooks = [...own, ...(ofTeams ?? [])];
    if (only === undefined) {
      const unreadPaths = mirror?.isOnDisk && mirror.treeFreshness('me').note;
      if (unreadPaths) this.#report.remarks.add(unreadPaths);
      return this.allNotebooks;
    }
    const { container } = await lookUp(context, undefined, (lookup) => lookup.container(only, ['notebook']));
    if (!this.allNotebooks.some(({ id }) => id === container.id)) this.allNotebooks.push(container);
    return [container];
  }

  async #list(context: ReadContext, notebook: Notebook, place: Place): Promise<Listing> {
    const { mirror, pages: source } = context;
    // It costs no request, unless the context is new.
    await treeOf(context, notebook);
    const isFrozen = mirror?.listing(place.section.id)?.freshness.source === 'best-available';
    const mayBeStored = isFrozen || this.#isOnDisk;
    const known = mayBeStored ? undefined : source.currentListing(place);
    const { pages, freshness } = known
      ? { pages: known, freshness: current() }
      : await (mayBeStored ? source.listing(place) : source.liveListing(place));
    if (isFrozen)
      this.#report.remark(
        notebook.displayName,
        'It is frozen, so this is its stored copy, not checked for changes.',
      );
    else if (freshness.note) this.#report.remark(place.path, freshness.note);

    const isChecked = mayBeStored || !!mirror?.isChecked(place.section.root);
    return {
      pages: pages.map((each) => ({
        ...each,
        hasCurrentCopy: isChecked && mirror?.copy(each.page.id)?.isStale === false,
      })),
      isCertain: freshness.source === 'onenote' && !freshness.note,
    };
  }
}

const policyOf = ({ mirror }: ReadContext) => (mirror?.isOnDisk ? 'cached' : 'current');

const treeOf = (context: ReadContext, notebook: Notebook): Promise<Directory> =>
  context.trees.inside(notebook, policyOf(context));
