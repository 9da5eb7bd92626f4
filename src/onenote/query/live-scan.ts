import pLimit from 'p-limit';
import { SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft, withDeadline } from '../../core/deadline.ts';
import { ignoreFailure, isFailure, type Failure } from '../../core/failure.ts';
import type { Container, Directory } from '../../model/directory.ts';
import { stampOf, type Root } from '../../model/model.ts';
import { current, indexContent, isGeneral, type Depth, type SearchScope } from '../../mirror/index.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import { PageIndex } from '../../search/page-index.ts';
import { databaseInMemory } from '../../store/sqlite.ts';
import type { Workers } from '../../workers/workers.ts';
import { counted } from '../../core/notes.ts';
import { placeIn, type LocatedPage } from '../../model/places.ts';
import type { ReadContext } from '../sources/sources.ts';

const MOST_SECTIONS = 60;
const MOST_PAGES = 30;
const TIME = 25 * SECOND;
const CONCURRENCY = 4;

export interface ScanPlan {
  directory: Directory;
  root: Root;
  scope: Container | undefined;
  since: number;
  /** What the query needs for a complete answer. */
  depth: Depth;
  /** Whether to spend requests on the newest pages' contents, for a query that titles cannot answer at all. */
  readsPages: boolean;
  /** Whether `pages` answer the query already, given that all others are no newer than `olderThan`. */
  isEnough?: (pages: LocatedPage[], olderThan: number) => boolean;
  /** Why the mirror does not answer. */
  reason: string;
}

export interface ScanDependencies {
  workers: Workers;
  transcripts: Transcripts;
  clock: Clock;
}

/** The stand-in for the mirror: lists the newest sections live, within fixed bounds, and says how far it got. */
export class LiveScan {
  readonly #context: ReadContext;
  readonly #plan: ScanPlan;
  readonly #dependencies: ScanDependencies;
  readonly #index = new PageIndex(databaseInMemory());
  readonly #pages = new Map<string, LocatedPage & { searchable: boolean }>();
  readonly #listed: Container[] = [];
  #failure: Failure | undefined;
  #hadEnough = false;

  constructor(context: ReadContext, plan: ScanPlan, dependencies: ScanDependencies) {
    this.#context = context;
    this.#plan = plan;
    this.#dependencies = dependencies;
  }

  run(): Promise<SearchScope> {
    return withDeadline(this.#dependencies.clock, TIME, async () => {
      const { directory, root, scope, since, readsPages } = this.#plan;
      const notebooks = directory.notebooks.filter((notebook) => notebook.root === root);
      const tops = scope ? [scope] : notebooks;
      const sections = tops.flatMap((top) => directory.sectionsIn(top));
      // A section's stamp is never older than any of its pages'.
      const moved = sections.filter((section) => (stampOf(section) || Infinity) >= since);
      const skipped = await this.#listSections(moved.toSorted((a, b) => stampOf(b) - stampOf(a)));
      if (this.#failure && this.#listed.length === 0) throw this.#failure;

      const wanted = [...this.#pages.values()].filter(({ modifiedAt }) => modifiedAt >= since);
      if (readsPages) await this.#readPages(wanted.toSorted((a, b) => b.modifiedAt - a.modifiedAt));
      const pagesIndexed = wanted.filter(({ searchable }) => searchable).length;
      const gaps = this.#gaps(skipped, wanted.length - pagesIndexed, tops);

      return {
        index: this.#index,
        directory,
        pages: this.#pages,
        locate: (id: string) => this.#pages.get(id) as LocatedPage,
        freshness: current(
          gaps.length > 0 && this.#plan.reason,
          ...gaps,
          this.#hadEnough &&
            'Older pages were not counted, so total is too low; nextCursor leads on to them.',
        ),
        coverage: {
          complete: gaps.length === 0,
          notebooksSearched: new Set(this.#listed.map((section) => directory.notebookOf(section).id)).size,
          notebooksInAccount: notebooks.length,
          inactiveNotebooks: 0,
          sectionsSearched: this.#listed.length,
          sectionsFound: sections.length,
          pagesIndexed,
          pagesKnown: this.#pages.size,
          pagesUnconfirmed: 0,
          untranscribedInkPages: this.#index.lists.unreadInk().size,
          attachmentsUnread: this.#index.lists.attachments().length,
        },
      };
    });
  }

  /** Resolves to how many sections that could matter were not listed. */
  async #listSections(newestFirst: Directory['sections']): Promise<number> {
    const { directory, isEnough } = this.#plan;
    for (let start = 0; start < Math.min(newestFirst.length, MOST_SECTIONS); start += CONCURRENCY) {
      const batch = newestFirst.slice(start, start + CONCURRENCY);
      if (batch[0] && isEnough?.([...this.#pages.values()], stampOf(batch[0]))) {
        this.#hadEnough = true;
        return start - this.#listed.length;
      }
      await this.#each(batch, async (section) => {
        const { pages } = await this.#context.pages.liveListing(placeIn(directory, section));
        this.#listed.push(section);
        this.#index.setTitles(
          section.id,
          pages.map(({ page }) => page),
        );
        for (const located of pages) this.#pages.set(located.page.id, { ...located, searchable: false });
      });
    }
    return newestFirst.length - this.#listed.length;
  }

  #readPages(newestFirst: (LocatedPage & { searchable: boolean })[]): Promise<void> {
    const { workers, transcripts } = this.#dependencies;
    return this.#each(newestFirst.slice(0, MOST_PAGES), async (located) => {
      const { id } = located.page;
      const { content } = await this.#context.pages.liveContent(located);
      const indexed = await indexContent(workers, content);
      const transcript = indexed.ink && (await ignoreFailure(transcripts.find(id, indexed.ink)));
      if (transcript) this.#index.setTranscript({ ...transcript, pageId: id });
      this.#index.setContent(id, indexed);
      located.searchable = true;
    });
  }

  /** One item's failure is a gap in the answer; a failure that would meet all the others ends the scan. */
  async #each<T>(items: T[], read: (item: T) => Promise<void>): Promise<void> {
    await pLimit(CONCURRENCY).map(items, async (item) => {
      if ((this.#failure && isGeneral(this.#failure)) || timeLeft(this.#dependencies.clock) < SECOND) return;
      await read(item).catch((error: unknown) => {
        if (!isFailure(error)) throw error;
        if (!this.#failure || isGeneral(error)) this.#failure = error;
      });
    });
  }

  #gaps(sectionsSkipped: number, pagesUnread: number, tops: Container[]): string[] {
    const { directory, depth, readsPages } = this.#plan;
    const unread = readsPages
      ? `Only the newest pages were read, and ${counted(pagesUnread, 'other')} not.`
      : 'Only page titles were searched, not their text.';
    return [
      tops.some((top) => directory.isPartial(top)) &&
        'Some sections could not be found; name one notebook in notebookId.',
      sectionsSkipped > 0 &&
        `The newest sections were looked at first, and ${counted(sectionsSkipped, 'other')} not at all.`,
      depth !== 'listings' && pagesUnread > 0 && unread,
      this.#failure?.message,
    ].filter((gap) => typeof gap === 'string');
  }
}
