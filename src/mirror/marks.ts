import { randomUUID } from 'node:crypto';
import { MINUTE } from '../core/clock.ts';
import { unless } from '../core/failure.ts';
import type { Page, PageContent, Section } from '../graph/model.ts';
import { copyOf, discarding, storing } from './copies.ts';
import type { Keeper } from './keeper.ts';
import { withoutPage, withPage } from './manifests.ts';
import {
  blankManifest,
  blankPage,
  type Change,
  type Manifest,
  type Mark,
  type PageRecord,
} from './records.ts';
import type { MirrorState } from './state.ts';
import { LISTING_LAG, stampOf, WRITE_LAG } from './timing.ts';

/** No tool call lasts this long, so by then a write whose process died has landed or never will. */
const ABANDONED_AFTER = MINUTE;

/** A write under way, as the mirror sees it. Exactly one method ends it, and none of them fails. */
export interface PendingWrite {
  /** OneNote changed nothing. */
  refused(): Promise<void>;
  /** It may or may not have landed. The page and its section stay in doubt until they are read. */
  unsure(): Promise<void>;
  /** `page` has its new title. Pass `content` only if it was read after the write and shows it. */
  landed(page: Page, content?: PageContent): Promise<void>;
  deleted(): Promise<void>;
}

/** For a write that the mirror need not know of. */
export const unmarkedWrite: PendingWrite = {
  refused: () => Promise.resolve(),
  unsure: () => Promise.resolve(),
  landed: () => Promise.resolve(),
  deleted: () => Promise.resolve(),
};

/** Marks a section, and a page unless it is yet to be created, before a write. A crash leaves them due. */
export class MarkedWrite implements PendingWrite {
  readonly #keeper: Keeper;
  readonly #section: Section;
  readonly #page: Page | undefined;
  readonly #id = randomUUID();
  #keepsContent = false;
  /** The page's record as our mark left it. If it differs later, somebody else has been at the page. */
  #markedVersion: string | undefined;

  constructor(keeper: Keeper, section: Section, page: Page | undefined) {
    this.#keeper = keeper;
    this.#section = section;
    this.#page = page;
  }

  /** Without `keepsContent` only marks are stored: for when it cannot be told whether the notebook is selected. */
  async begin(keepsContent: boolean): Promise<void> {
    this.#keepsContent = keepsContent;
    this.#keeper.writing.add(this.#id);
    const mark = this.#markUntil(ABANDONED_AFTER);
    await this.#keeper.commitEventually((state) => this.#marking(state, mark));

    const { state } = this.#keeper.replica;
    if (this.#page && state.get('page', this.#page.id)?.marks.some(({ id }) => id === this.#id)) {
      this.#markedVersion = state.versionOf('page', this.#page.id);
    }
  }

  refused(): Promise<void> {
    return this.#end((state) => this.#marking(state, undefined));
  }

  unsure(): Promise<void> {
    // A write that timed out may still be on its way.
    return this.#end((state) => this.#marking(state, this.#markUntil(ABANDONED_AFTER)));
  }

  async landed(page: Page, content?: PageContent): Promise<void> {
    if (!this.#keepsContent) return this.unsure();
    const now = this.#keeper.moment();
    const fetched =
      content && (await unless(this.#keeper.prepare(page, stampOf(this.#section), now, content)));
    const mark = this.#markUntil(fetched ? 0 : WRITE_LAG);

    return this.#end((state) => {
      const former = this.#pageRecord(state, page);
      const isUndisturbed = this.#page
        ? state.versionOf('page', page.id) === this.#markedVersion
        : !former.copy;
      const record = this.#withMark(former, fetched && isUndisturbed ? undefined : mark);
      const section = this.#written(this.#listing(this.#manifest(state), page, now.local), now.graph);
      if (!fetched) return [{ kind: 'page', id: page.id, value: record }, section];
      const copy = copyOf(fetched, former.copy, now.graph);
      return [...storing(state, fetched, { ...record, copy, setback: null }), section];
    });
  }

  deleted(): Promise<void> {
    const now = this.#keeper.moment();
    const id = this.#page?.id ?? '';
    return this.#end((state) => {
      const manifest = withoutPage(this.#manifest(state), id, now.local);
      const goneUntil = { ...manifest.goneUntil, [id]: now.local + LISTING_LAG };
      return [this.#written({ ...manifest, goneUntil }, now.graph), ...discarding(state, id)];
    });
  }

  async #end(decide: (state: MirrorState) => Change[]): Promise<void> {
    await this.#keeper.commitEventually(decide).finally(() => this.#keeper.writing.delete(this.#id));
  }

  /** Puts a new page or title into the manifest, ahead of Graph's listings. */
  #listing(manifest: Manifest, page: Page, now: number): Manifest {
    const entry = manifest.pages.find(({ id }) => id === page.id);
    const isRenamed = this.#page !== undefined && this.#page.title !== page.title;
    if (entry && !isRenamed) return manifest;
    if (this.#page && !isRenamed) return withPage(manifest, page);
    const ours = { until: now + LISTING_LAG, formerTitle: this.#page?.title ?? null };
    return withPage(manifest, { ...(entry ?? page), title: page.title, ours });
  }

  #written(manifest: Manifest, writtenAt: number): Change {
    return {
      kind: 'section',
      id: this.#section.id,
      value: { ...this.#withMark(manifest, undefined), writtenAt },
    };
  }

  #marking(state: MirrorState, mark: Mark | undefined): Change[] {
    const section: Change = {
      kind: 'section',
      id: this.#section.id,
      value: this.#withMark(this.#manifest(state), mark),
    };
    if (!this.#page) return [section];
    const value = this.#withMark(this.#pageRecord(state, this.#page), mark);
    return [{ kind: 'page', id: this.#page.id, value }, section];
  }

  #withMark<Marked extends { marks: Mark[] }>(record: Marked, mark: Mark | undefined): Marked {
    return {
      ...record,
      marks: [...record.marks.filter(({ id }) => id !== this.#id), ...(mark ? [mark] : [])],
    };
  }

  #markUntil(ms: number): Mark {
    return { id: this.#id, settlesAt: this.#keeper.clock.now() + ms, readSince: false };
  }

  #manifest(state: MirrorState): Manifest {
    return state.get('section', this.#section.id) ?? blankManifest(this.#section.notebookId);
  }

  #pageRecord(state: MirrorState, page: Page): PageRecord {
    return state.get('page', page.id) ?? blankPage(this.#section.id);
  }
}
