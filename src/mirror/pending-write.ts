import { randomUUID } from 'node:crypto';
import { MINUTE, SECOND } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import { bestEffort, type Log } from '../core/log.ts';
import { stampOf, type Page, type PageContent, type Section } from '../model/model.ts';
import { copyOf, discarding, storing } from './ingest/pages.ts';
import type { Keeper } from './keeper.ts';
import { withoutPage, withPage } from './ingest/manifests.ts';
import {
  blankPage,
  type Change,
  type Entry,
  type Manifest,
  type Mark,
  type PageRecord,
} from './storage/records.ts';
import type { Decision } from './storage/replica.ts';
import { LISTING_LAG, marksAfterRead } from './status/timing.ts';

/** No tool call lasts this long, so by then a write has either landed or never will. */
const SETTLES_AFTER = MINUTE;
/** A store that is slow or down must leave the write its time. */
const TIME_TO_MARK = 5 * SECOND;

/**
 * A write under way, as the mirror sees it. Exactly one method ends it, and none of them fails. Pass `content`
 * only if it was read after the write and shows it; without it the page stays in doubt.
 */
export interface PendingWrite {
  /** Whether content would be stored, and so is worth a request. */
  readonly keepsContent: boolean;
  /** OneNote changed nothing. */
  refused(): Promise<void>;
  /** It may or may not have landed. The page and its section stay in doubt until they are read. */
  unsure(): Promise<void>;
  created(page: Page, content?: PageContent): Promise<void>;
  changed(content?: PageContent, newTitle?: string): Promise<void>;
  deleted(): Promise<void>;
}

const nothing = (): Promise<void> => Promise.resolve();

/** For a write that the mirror need not know of. */
export const unmarkedWrite: PendingWrite = {
  keepsContent: false,
  refused: nothing,
  unsure: nothing,
  created: nothing,
  changed: nothing,
  deleted: nothing,
};

/** What is written to: a page in its section, a page known only by its id, or a section that is to get a new page. */
interface Subject {
  section?: Section;
  page?: Page | undefined;
  pageId?: string | undefined;
}

export function beginWrite(keeper: Keeper, log: Log, given: Subject): Promise<PendingWrite> {
  return withDeadline(keeper.clock, TIME_TO_MARK, async () => {
    const survey = await bestEffort(keeper.look(), log);
    const pageId = given.pageId ?? given.page?.id;
    const standing = survey?.pages.get(pageId ?? '');
    const home = standing?.home ?? survey?.sections.get(given.section?.id ?? '');
    const section = home?.section ?? given.section;
    const isSelected = section && survey?.selects({ root: section.root, id: section.notebookId });
    if (isSelected === false) return unmarkedWrite;

    const subject = { section, page: standing?.entry ?? given.page, pageId };
    const write = new MarkedWrite(keeper, log, subject, isSelected ?? false);
    await write.begin();
    return write;
  });
}

/** Marks a page and its section before a write, so that a crash leaves them due. */
class MarkedWrite implements PendingWrite {
  /** False when it cannot be told whether the notebook is selected. */
  readonly keepsContent: boolean;
  readonly #keeper: Keeper;
  readonly #log: Log;
  readonly #subject: Subject;
  readonly #id = randomUUID();
  /** The page's record as our mark left it. If it differs later, somebody else has been at the page. */
  #markedVersion: string | undefined;

  constructor(keeper: Keeper, log: Log, subject: Subject, keepsContent: boolean) {
    this.keepsContent = keepsContent;
    this.#keeper = keeper;
    this.#log = log;
    this.#subject = subject;
  }

  async begin(): Promise<void> {
    this.#keeper.writing.add(this.#id);
    await this.#commit(this.#marking(this.#doubt()));

    const { state } = this.#keeper.replica;
    const { pageId = '' } = this.#subject;
    if (state.get('page', pageId)?.marks.some(({ id }) => id === this.#id)) {
      this.#markedVersion = state.versionOf('page', pageId);
    }
  }

  refused(): Promise<void> {
    return this.#end(this.#marking(undefined));
  }

  unsure(): Promise<void> {
    return this.#end(this.#marking(this.#doubt()));
  }

  created(page: Page, content?: PageContent): Promise<void> {
    const ours = { until: this.#keeper.clock.now() + LISTING_LAG, formerTitle: null };
    return this.#landed(page, content, (listed) => listed ?? { ...page, ours });
  }

  changed(content?: PageContent, newTitle?: string): Promise<void> {
    const { page } = this.#subject;
    if (!page) return this.unsure();
    const until = this.#keeper.clock.now() + LISTING_LAG;
    return this.#landed({ ...page, title: newTitle ?? page.title }, content, (entry = page) =>
      newTitle === undefined || newTitle === entry.title
        ? entry
        : { ...entry, title: newTitle, ours: { until, formerTitle: entry.title } },
    );
  }

  deleted(): Promise<void> {
    const { section, pageId } = this.#subject;
    if (!section || !pageId) return this.unsure();
    const now = this.#keeper.moment();
    return this.#end((state) => {
      const manifest = withoutPage(state.manifestOf(section), pageId, now.local);
      return [this.#written(section, manifest, now.graph), ...discarding(state, pageId)];
    });
  }

  /** `entryFrom` gives what the manifest is to say of the page, ahead of Graph's listings. */
  async #landed(
    page: Page,
    content: PageContent | undefined,
    entryFrom: (listed: Entry | undefined) => Entry,
  ): Promise<void> {
    const { section } = this.#subject;
    if (!section) return this.unsure();
    const now = this.#keeper.moment();
    const doubt = this.#doubt();
    const fetched =
      content && this.keepsContent
        ? await bestEffort(this.#keeper.prepare(page, stampOf(section), now, content), this.#log)
        : undefined;

    return this.#end((state) => {
      const manifest = state.manifestOf(section);
      const isMirrored = this.keepsContent || manifest.listing !== null;
      if (!isMirrored || manifest.goneUntil[page.id]) return this.#marking(doubt)(state);
      const listed = manifest.pages.find(({ id }) => id === page.id);
      const entry = entryFrom(listed);
      const home = this.#written(section, entry === listed ? manifest : withPage(manifest, entry), now.graph);

      const former = state.get('page', page.id) ?? blankPage(section.id);
      if (!fetched) return [{ kind: 'page', id: page.id, value: this.#withMark(former, doubt) }, home];
      // What somebody else stored meanwhile may be older than our read or newer, so the page is read once more.
      const isUndisturbed =
        (former.copy?.hash ?? fetched.hash) === fetched.hash ||
        state.versionOf('page', page.id) === this.#markedVersion;
      const record: PageRecord = {
        sectionId: section.id,
        copy: copyOf(fetched, former.copy, now.graph),
        marks: marksAfterRead(former.marks, now.local),
        setback: null,
      };
      const again = isUndisturbed ? undefined : { ...doubt, settlesAt: now.local, readSince: true };
      return [...storing(state, fetched, this.#withMark(record, again)), home];
    });
  }

  async #end(decide: Decision): Promise<void> {
    await this.#commit(decide);
    this.#keeper.writing.delete(this.#id);
  }

  async #commit(decide: Decision): Promise<void> {
    await bestEffort(this.#keeper.commitEventually(decide), this.#log);
  }

  #written({ id }: Section, manifest: Manifest, writtenAt: number): Change {
    return { kind: 'section', id, value: { ...this.#withMark(manifest, undefined), writtenAt } };
  }

  /** A page that the mirror does not know is marked too: a sync may be fetching it at this moment. */
  #marking(mark: Mark | undefined): Decision {
    const { section, pageId } = this.#subject;
    return (state) => {
      const changes: Change[] = [];
      if (pageId) {
        const record = state.get('page', pageId) ?? blankPage(section?.id ?? '');
        changes.push({ kind: 'page', id: pageId, value: this.#withMark(record, mark) });
      }
      if (section) {
        changes.push({
          kind: 'section',
          id: section.id,
          value: this.#withMark(state.manifestOf(section), mark),
        });
      }
      return changes;
    };
  }

  #withMark<Marked extends { marks: Mark[] }>(record: Marked, mark: Mark | undefined): Marked {
    return {
      ...record,
      marks: [...record.marks.filter(({ id }) => id !== this.#id), ...(mark ? [mark] : [])],
    };
  }

  #doubt(): Mark {
    return { id: this.#id, settlesAt: this.#keeper.clock.now() + SETTLES_AFTER, readSince: false };
  }
}
