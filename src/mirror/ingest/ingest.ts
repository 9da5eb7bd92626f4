import { isDeepStrictEqual } from 'node:util';
import type { Failure } from '../../core/failure.ts';
import { GraphFailure } from '../../graph/failure.ts';
import {
  stampOf,
  type Page,
  type PageContent,
  type Root,
  type Section,
  type Tree,
} from '../../model/model.ts';
import { distinct } from '../../graph/reads.ts';
import { copyOf, discarding, isNoNews, storing } from './pages.ts';
import type { Keeper } from '../keeper.ts';
import {
  afterListing,
  isJustCreated,
  isListedSinceWrite,
  withAbsentPageFound,
  withPageGone,
  withUnlistedPage,
} from './manifests.ts';
import {
  blankPage,
  ONLY,
  type Change,
  type Copy,
  type Entry,
  type Manifest,
  type PageRecord,
  type PartListing,
} from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import { marksAfterRead, nextSetback, REFRESH_PAUSE, type Moment } from '../status/timing.ts';
import { mergeTree, withLevel } from './trees.ts';

/*
 * How what Graph answers enters the mirror, whether a sync or a tool call asked. An intake is opened before
 * its request and stores nothing if its record has changed since, so a slow read never lands on top of a write.
 */

const ENCRYPTED_SECTION = '20185';

export class TreeIntake {
  readonly #keeper: Keeper;
  readonly #root: Root;
  readonly #startedAt: number;
  readonly #version: string;

  constructor(keeper: Keeper, root: Root) {
    this.#keeper = keeper;
    this.#root = root;
    this.#startedAt = keeper.clock.now();
    this.#version = keeper.replica.state.versionOf('check', root);
  }

  /** `pendingIds` are the unread containers that will be taken level by level. */
  take(tree: Tree, pendingIds: string[] = []): Promise<void> {
    return this.#commit((state) => {
      const former = state.get('tree', this.#root);
      const merged = mergeTree(former, tree, this.#startedAt);
      const check: Change = {
        kind: 'check',
        id: this.#root,
        value: { at: this.#startedAt, retryAt: null, pendingIds, piecemeal: false },
      };
      return isDeepStrictEqual(merged, former)
        ? [check]
        : [{ kind: 'tree', id: this.#root, value: merged }, check];
    });
  }

  /** A container whose `level` could not be had stays unread. The tree keeps the time at which its top was read. */
  takeLevel(parentId: string, level: Tree | undefined): Promise<void> {
    return this.#commit((state) => {
      const [tree, check] = [state.get('tree', this.#root), state.get('check', this.#root)];
      if (!check?.pendingIds.includes(parentId)) return [];
      const pendingIds = [...check.pendingIds.filter((id) => id !== parentId), ...(level?.unreadIds ?? [])];
      const piecemeal = check.piecemeal || level !== undefined;
      const rest: Change = { kind: 'check', id: this.#root, value: { ...check, pendingIds, piecemeal } };
      if (!tree || !level) return [rest];
      return [
        { kind: 'tree', id: this.#root, value: withLevel(tree, parentId, level, this.#startedAt) },
        rest,
      ];
    });
  }

  fail(): Promise<void> {
    return this.#commit((state) => {
      const check = state.get('check', this.#root) ?? { at: null, pendingIds: [], piecemeal: false };
      return [
        { kind: 'check', id: this.#root, value: { ...check, retryAt: this.#startedAt + REFRESH_PAUSE } },
      ];
    });
  }

  #commit(decide: (state: MirrorState) => Change[]): Promise<void> {
    return this.#keeper.replica.commit((state) => {
      const isOvertaken =
        state.versionOf('check', this.#root) !== this.#version &&
        (state.get('check', this.#root)?.at ?? 0) >= this.#startedAt;
      return isOvertaken ? [] : decide(state);
    });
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
      this.#hasLostRace(state) ? [] : decide(state, state.manifestOf(this.section)),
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

  /** For a listing that was read whole, just now. */
  take(pages: Page[]): Promise<void> {
    return this.finish({ stamp: stampOf(this.section), started: this.started, pages });
  }

  /**
   * The listing that an earlier run left off, or else a new one. It keeps the stamp that it began under, so a section
   * that has changed in between is due again.
   */
  resume(): PartListing {
    const left = this.keeper.replica.state.get('section', this.section.id)?.unfinished;
    return structuredClone(left) ?? { stamp: stampOf(this.section), started: this.started, pages: [] };
  }

  leaveOff(unfinished: PartListing): Promise<void> {
    return this.commit((_, manifest) => [this.replacing({ ...manifest, unfinished })]);
  }

  finish({ stamp, started, pages }: PartListing): Promise<void> {
    return this.commit((_, manifest) => [
      this.replacing(afterListing(manifest, distinct(pages), stamp, started)),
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

interface FetchPurpose {
  /** A sync or refresh has just read the tree, so stamps that did not move are evidence. */
  stampsAreFresh?: boolean;
  /** The page is read only because it is unconfirmed, with a request that could be spared. */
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
    const isNew = this.#record(this.keeper.replica.state).copy?.hash !== fetched.hash;

    await this.commit((state, manifest) => {
      const former = this.#record(state);
      const changeTime = former.copy?.sectionStamp === sectionStamp ? this.started.graph : sectionStamp;
      const copy = copyOf(fetched, former.copy, changeTime);
      if (spare) copy.rereadAt = this.started.local;
      const marks = marksAfterRead(former.marks, this.started.local);
      const record = { ...former, copy, marks, setback: null };
      const changes = isNoNews(state, this.#page.id, record) ? [] : storing(state, fetched, record);

      const corrected = this.#showingThePage(manifest);
      if (corrected) changes.push(this.replacing(corrected));
      const isEvidence = stampsAreFresh && !this.#page.absence && changedInSilence(former, copy, manifest);
      if (isEvidence && !state.progress.stampsUnreliable) {
        changes.push({ kind: 'progress', id: ONLY, value: { ...state.progress, stampsUnreliable: true } });
      }
      return changes;
    });
    return isNew;
  }

  /** The page answered 404. Resolves to false if it may only be late. */
  async gone(): Promise<boolean> {
    if (this.#mayBeLate()) return this.fail().then(() => false);
    await this.commit((state, manifest) => [
      this.replacing(withPageGone(manifest, this.#page.id, this.started)),
      ...discarding(state, this.#page.id),
    ]);
    return true;
  }

  fail(): Promise<void> {
    return this.commit((state) => {
      const former = this.#record(state);
      const setback = nextSetback(former.setback, stampOf(this.#page), false, this.started.local);
      return [{ kind: 'page', id: this.#page.id, value: { ...former, setback } }];
    });
  }

  /** A page that we have just created may be, unless Graph has served it before and a listing since has left it out. */
  #mayBeLate(): boolean {
    const { state } = this.keeper.replica;
    const wasServed = this.#record(state).copy !== null;
    const isLeftOut = isListedSinceWrite(state.manifestOf(this.section), this.#page);
    return isJustCreated(this.#page, this.started.local) && !(wasServed && isLeftOut);
  }

  #record(state: MirrorState): PageRecord {
    return state.get('page', this.#page.id) ?? blankPage(this.section.id);
  }

  /** The corrected manifest, if the one given did not show the page that has just answered. */
  #showingThePage(manifest: Manifest): Manifest | undefined {
    const { id, absence } = this.#page;
    const entry = manifest.pages.find((page) => page.id === id);
    if (!entry) return manifest.goneUntil[id] ? undefined : withUnlistedPage(manifest, this.#page);
    // Only an absence known before the fetch: the page may have been deleted since it answered.
    return entry.absence === 'unchecked' && absence
      ? withAbsentPageFound(manifest, id, this.started)
      : undefined;
  }
}

/** New content under an old stamp, which neither a write of ours, a rename nor a copy made too early explains. */
function changedInSilence({ copy: former, marks }: PageRecord, copy: Copy, manifest: Manifest): boolean {
  if (!former || marks.length > 0) return false;
  const wasSettled = former.recheckAt === null || former.sectionStamp < manifest.unexplainedStamp;
  return (
    wasSettled && former.hash !== copy.hash && former.stamp === copy.stamp && former.title === copy.title
  );
}
