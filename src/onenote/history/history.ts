import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { HOUR, MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { bestEffort, type Log } from '../../core/log.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import { sha256 } from '../../core/signing.ts';
import { abbreviated } from '../../core/text-parts.ts';
import {
  isSelected,
  LISTING_LAG,
  readSelection,
  type MirrorListener,
  type PageEvent,
  type Selection,
} from '../../mirror/index.ts';
import type { Address } from '../../model/model.ts';
import { titleOf, type Place } from '../../model/places.ts';
import type { Store } from '../../store/store.ts';
import {
  ChangeLog,
  type Change,
  type NewChange,
  type Versions,
  type Whereabouts,
} from '../../user-data/changes.ts';
import type { Workers } from '../../workers/workers.ts';

/** A store that is slow or down must leave a write its time. */
const TIME_FOR_STORE = 3 * SECOND;
/** Of the lines added by one change, and again of those removed. */
const MOST_CHARACTERS = 6000;
/** The two halves of a move that is made in OneNote have stamps no further apart. */
const LONGEST_MOVE = 24 * HOUR;

/** What a write says of itself. Its lines are worked out from `before` and `after`, the page's HTML. */
export type Draft = Omit<NewChange, 'id' | 'at' | 'by' | 'state' | 'isMirrored' | 'added' | 'removed'> & {
  id?: string | undefined;
  before?: string | null;
  after?: string | null;
  /** `after` was read from OneNote, not planned. */
  isSeen?: boolean;
};

/** For a write that undoes a change: the id that it is recorded under, and the id of that change. */
export type UndoIds = Required<Pick<NewChange, 'id' | 'undoes'>>;

/** A write that is on record as sent. Neither method fails. */
export interface Recording {
  readonly isStored: boolean;
  /** OneNote changed nothing. */
  refused(): Promise<void>;
  done(update?: Partial<Draft>): Promise<Recorded>;
}

export interface Recorded {
  changeId: string | null;
  /** Why it cannot be undone, if so. */
  note: string | null;
}

export const changeIdFrom = (...seeds: string[]): string => sha256(seeds.join('\n')).slice(0, 16);

export const whereaboutsOf = (
  { root, id }: Address | { root: Address['root']; id: null },
  place: Place | undefined,
): Whereabouts => ({
  root,
  pageId: id,
  sectionId: place?.section.id || null,
  notebookId: place?.section.notebookId || null,
  path: place?.path || null,
});

export const outlivesSelection = (selection: Selection, { isMirrored, root, notebookId }: Change): boolean =>
  !isMirrored || isSelected(selection, { root, id: notebookId ?? '' });

interface Dependencies {
  store: Store;
  workers: Workers;
  clock: Clock;
  log: Log;
}

/** Records our writes, and what the mirror sees done in OneNote. */
export class History implements MirrorListener {
  readonly changes: ChangeLog;
  readonly #dependencies: Dependencies;
  readonly #oneAtATime = pLimit(1);

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    this.changes = new ChangeLog(dependencies.store, dependencies.clock);
  }

  /** Call it before the write is sent, so that a crash leaves it on record. It never fails. */
  async begin(given: Draft): Promise<Recording> {
    const draft = { ...given, id: given.id ?? changeIdFrom(randomUUID()) };
    const sent = await this.#bestEffort(() => this.#put(draft, 'server', 'sent'));
    return {
      isStored: sent !== undefined,
      refused: () => this.#bestEffort(() => this.changes.delete(draft.id)),
      done: (update) => this.record({ ...draft, ...update }, sent),
    };
  }

  /** For a write that has landed. It never fails. */
  async record(draft: Draft, sent?: Change): Promise<Recorded> {
    const change = (await this.#bestEffort(() => this.#put(draft, 'server', 'done'))) ?? sent;
    if (!change)
      return {
        changeId: null,
        note: 'The store is down, so this change is not on record and cannot be undone.',
      };
    await this.#bestEffort(() => this.#purge());
    const isTooLarge = draft.after && change.bytes === 0;
    return {
      changeId: change.id,
      note: isTooLarge ? 'The page is too large for this change to be undone.' : null,
    };
  }

  /** Marks as done a write whose outcome has been learnt since. */
  async confirm(id: string): Promise<string | null> {
    const confirmed = await this.#bestEffort(async () => {
      const change = await this.changes.get(id);
      if (change?.state !== 'sent') return change;
      return this.changes.put({ ...change, state: 'done' }, await this.changes.versionsOf(change));
    });
    return confirmed?.id ?? null;
  }

  /** For what the read after a write shows besides that write. */
  async recordSeen(draft: Draft): Promise<void> {
    await this.#bestEffort(() => this.#put(draft, 'onenote', 'done'));
  }

  /** Whether we created the page so lately that a 404 may only mean that Graph does not serve it yet. */
  async isAwaited(pageId: string): Promise<boolean> {
    const now = this.#dependencies.clock.now();
    const awaited = await this.#bestEffort(async () => {
      for await (const change of this.changes.since(now - LISTING_LAG)) {
        if (change.former?.pageId === pageId) return false;
        if (change.pageId === pageId)
          return change.kind === 'created' && (!change.isServed || now < change.at + MINUTE);
      }
      return false;
    });
    return awaited ?? false;
  }

  /** One at a time, so that the second half of a move finds the first. */
  onPageEvent(event: PageEvent): Promise<void> {
    return this.#oneAtATime(() => this.#recordEvent(event));
  }

  onCopiesKept(): Promise<void> {
    return this.#purge();
  }

  async #recordEvent({ kind, at: stamp, located, formerTitle, before, after }: PageEvent): Promise<void> {
    const { workers, clock } = this.#dependencies;
    // Stamps are whole seconds, and a write of ours earlier in that second must stay the older change.
    const at = Math.min(clock.now(), stamp + SECOND - 1);
    const { page, section } = located;
    const draft: Draft = {
      ...whereaboutsOf({ root: section.root, id: page.id }, located),
      kind,
      title: titleOf(page),
      formerTitle,
      pageCreatedAt: page.createdDateTime,
      before: before?.html,
      after: after?.html,
    };
    if (kind === 'edited') {
      const [formerInk, ink] = await Promise.all(
        [before, after].map((content) => workers.summarizeInk(content?.inkml ?? null)),
      );
      const { added, removed } = await workers.markdownChanges(draft.before ?? null, draft.after ?? null);
      if (formerInk?.version !== ink?.version) draft.note = 'Its handwriting changed.';
      else if (added.length + removed.length === 0) return;
    }

    const half = kind === 'created' || kind === 'deleted' ? await this.#otherHalf(draft, at) : undefined;
    if (!half) {
      await this.#put(draft, 'onenote', 'done', at);
      return;
    }
    const [from, to] = kind === 'created' ? [half, draft] : [draft, half];
    const moved = { ...whereaboutsIn(to), id: half.id, title: to.title, former: whereaboutsIn(from) };
    await this.#put({ ...moved, kind: 'moved' }, 'onenote', 'done', at);
  }

  /** The deletion that makes a move of this creation, or the other way round. */
  async #otherHalf(
    { kind, title, pageCreatedAt, sectionId }: Draft,
    at: number,
  ): Promise<Change | undefined> {
    const wanted = kind === 'created' ? 'deleted' : 'created';
    for await (const change of this.changes.since(at - LONGEST_MOVE)) {
      const isSamePage = pageCreatedAt && change.pageCreatedAt === pageCreatedAt && change.title === title;
      if (isSamePage && change.kind === wanted && change.sectionId !== sectionId) return change;
    }
    return undefined;
  }

  async #put(draft: Draft, by: Change['by'], state: Change['state'], at?: number): Promise<Change> {
    const { store, workers, clock } = this.#dependencies;
    const { id = changeIdFrom(randomUUID()), before = null, after = null, isSeen = false, ...change } = draft;
    const { root, notebookId, kind, title, formerTitle = '' } = change;
    const lines =
      kind === 'renamed'
        ? { added: [title], removed: [formerTitle] }
        : await workers.markdownChanges(before, after);
    const [added, removed] = [shortened(lines.added), shortened(lines.removed)];
    const isCut = added.join() !== lines.added.join() || removed.join() !== lines.removed.join();
    const note = joinNotes(
      change.note,
      isCut &&
        `Cut short: it added ${counted(lines.added.length, 'line')} and removed ${lines.removed.length}.`,
    );
    const isMirrored =
      Boolean(store.blobs && notebookId) &&
      isSelected(await readSelection(store), { root, id: notebookId ?? '' });
    const versions: Versions | undefined = by === 'server' && after ? { before, after, isSeen } : undefined;
    return this.changes.put(
      { ...change, id, at: at ?? clock.now(), by, state, isMirrored, added, removed, note },
      versions,
    );
  }

  async #purge(): Promise<void> {
    const selection = await readSelection(this.#dependencies.store);
    const rule = JSON.stringify([selection.notebookIds, selection.notebookRoots]);
    await this.changes.purge(rule, (change) => outlivesSelection(selection, change));
  }

  #bestEffort<T>(work: () => Promise<T>): Promise<T | undefined> {
    const { clock, log } = this.#dependencies;
    return bestEffort(withDeadline(clock, TIME_FOR_STORE, work), log);
  }
}

export const whereaboutsIn = ({ root, pageId, sectionId, notebookId, path }: Whereabouts): Whereabouts => ({
  root,
  pageId,
  sectionId,
  notebookId,
  path,
});

function shortened(lines: string[]): string[] {
  let room = MOST_CHARACTERS;
  return lines.flatMap((line) => {
    const kept = (line.length <= room || room > 0) && abbreviated(line, room);
    room -= line.length + 1;
    return kept === false ? [] : kept;
  });
}
