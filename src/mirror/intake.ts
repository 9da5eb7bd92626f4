import { isDeepStrictEqual } from 'node:util';
import { MINUTE } from '../core/clock.ts';
import type { Failure } from '../core/failure.ts';
import { GraphFailure } from '../graph/failure.ts';
import type { Page, PageContent, Root, Section, Tree } from '../graph/model.ts';
import { copyOf, discarding, storing } from './copies.ts';
import type { Keeper } from './keeper.ts';
import { afterListing, isJustCreated, withAbsentPageFound, withoutPage, withPage } from './manifests.ts';
import { blankManifest, blankPage, ONLY, type Change, type Entry, type Manifest } from './records.ts';
import type { MirrorState } from './state.ts';
import { marksAfterRead, nextSetback, stampOf, type Moment } from './timing.ts';
import { mergeTree } from './trees.ts';

/*
 * How what Graph answers enters the mirror, whether a sync or a tool call asked. An intake is opened before
 * its request and stores nothing if its record has changed since, so a slow read never lands on top of a write.
 */

const TREE_RETRY = 5 * MINUTE;
const ENCRYPTED_SECTION = '20185';

export class TreeIntake {
  readonly #keeper: Keeper;
  readonly #root: Root;
  readonly #startedAt: number;

  constructor(keeper: Keeper, root: Root) {
    this.#keeper = keeper;
    this.#root = root;
    this.#startedAt = keeper.moment().local;
  }

  take(tree: Tree): Promise<void> {
    return this.#commit((state) => {
      const former = state.get('tree', this.#root);
      const merged = mergeTree(former, tree, this.#startedAt);
      const check: Change = { kind: 'check', id: this.#root, value: { at: this.#startedAt, retryAt: null } };
      return isDeepStrictEqual(merged, former)
        ? [check]
        : [{ kind: 'tree', id: this.#root, value: merged }, check];
    });
  }

  fail(): Promise<void> {
    return this.#commit((state) => {
      const at = state.get('check', this.#root)?.at ?? null;
      return [{ kind: 'check', id: this.#root, value: { at, retryAt: this.#startedAt + TREE_RETRY } }];
    });
  }

  #commit(decide: (state: MirrorState) => Change[]): Promise<void> {
    return this.#keeper.replica.commit((state) =>
      (state.get('check', this.#root)?.at ?? 0) > this.#startedAt ? [] : decide(state),
    );
  }
}

abstract class Intake {
  protected readonly keeper: Keeper;
  protected readonly section: Section;
  protected readonly started: Moment;
  readonly #hasLostRace: (state: MirrorState) => boolean;

  constructor(keeper: Keeper, section: Section, kind: 'section' | 'page', id: string) {
    this.keeper = keeper;
    this.section = section;
    this.started = keeper.moment();
    const version = keeper.replica.state.versionOf(kind, id);
    this.#hasLostRace = (state) => state.versionOf(kind, id) !== version;
  }

  protected commit(decide: (state: MirrorState, manifest: Manifest) => Change[]): Promise<void> {
    return this.keeper.replica.commit((state) =>
      this.#hasLostRace(state)
        ? []
        : decide(state, state.get('section', this.section.id) ?? blankManifest(this.section.notebookId)),
    );
  }

  protected replacing(manifest: Manifest): Change {
    return { kind: 'section', id: this.section.id, value: manifest };
  }
}

export class ListingIntake extends Intake {
  constructor(keeper: Keeper, section: Section) {
    super(keeper, section, 'section', section.id);
  }

  take(pages: Page[]): Promise<void> {
    return this.commit((_, manifest) => [
      this.replacing(afterListing(manifest, pages, stampOf(this.section), this.started)),
    ]);
  }

  fail(failure: Failure): Promise<void> {
    const encrypted = failure instanceof GraphFailure && failure.graphCode === ENCRYPTED_SECTION;
    return this.commit((_, manifest) => {
      const setback = nextSetback(manifest.setback, stampOf(this.section), encrypted, this.started.local);
      return [this.replacing({ ...manifest, setback })];
    });
  }
}

export interface FetchPurpose {
  /** A sync or refresh has just read the tree, so stamps that did not move are evidence. */
  stampsAreFresh?: boolean;
  spare?: boolean;
}

export class PageIntake extends Intake {
  readonly #page: Entry;

  constructor(keeper: Keeper, section: Section, page: Entry) {
    super(keeper, section, 'page', page.id);
    this.#page = page;
  }

  /** Whether the content was new. */
  async take(content: PageContent, { stampsAreFresh, spare }: FetchPurpose = {}): Promise<boolean> {
    const sectionStamp = stampOf(this.section);
    const fetched = await this.keeper.prepare(this.#page, sectionStamp, this.started, content);
    const isNew = this.keeper.replica.state.get('page', this.#page.id)?.copy?.hash !== fetched.hash;

    await this.commit((state, manifest) => {
      const former = state.get('page', this.#page.id) ?? blankPage(this.section.id);
      const copy = copyOf(fetched, former.copy, sectionStamp);
      if (spare) copy.rereadAt = this.started.local;
      const marks = marksAfterRead(former.marks, this.started.local);
      const changes = storing(state, fetched, { sectionId: this.section.id, copy, marks, setback: null });

      const entry = manifest.pages.find(({ id }) => id === this.#page.id);
      if (!entry && !manifest.goneUntil[this.#page.id])
        changes.push(this.replacing(withPage(manifest, this.#page)));
      // Only an absence known before the fetch: the page may have been deleted since it answered.
      if (entry?.absence === 'unchecked' && this.#page.absence) {
        changes.push(this.replacing(withAbsentPageFound(manifest, entry.id, this.started)));
      }

      const changedInSilence =
        isNew &&
        former.marks.length === 0 &&
        former.copy?.recheckAt === null &&
        former.copy.stamp === copy.stamp &&
        former.copy.title === copy.title &&
        !this.#page.absence;
      if (changedInSilence && stampsAreFresh && !state.progress.stampsUnreliable) {
        changes.push({ kind: 'progress', id: ONLY, value: { ...state.progress, stampsUnreliable: true } });
      }
      return changes;
    });
    return isNew;
  }

  /** The page answered 404. One that we have just created may only be late, so it is tried again instead. */
  gone(): Promise<void> {
    if (isJustCreated(this.#page, this.started.local)) return this.fail();
    return this.commit((state, manifest) => [
      this.replacing(withoutPage(manifest, this.#page.id, this.started.local)),
      ...discarding(state, this.#page.id),
    ]);
  }

  fail(): Promise<void> {
    return this.commit((state) => {
      const former = state.get('page', this.#page.id) ?? blankPage(this.section.id);
      const setback = nextSetback(former.setback, stampOf(this.#page), false, this.started.local);
      return [{ kind: 'page', id: this.#page.id, value: { ...former, setback } }];
    });
  }
}
