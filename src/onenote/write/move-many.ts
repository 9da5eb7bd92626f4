import { SECOND } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { isFailure } from '../../core/failure.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import type { Root } from '../../model/model.ts';
import type { WriteDependencies } from './dependencies.ts';
import type { BrokenLink } from './broken-links.ts';
import type { PageMover } from './move.ts';
import { MoveGroup, type CallListings } from './move-group.ts';

const MOST_AT_ONCE = 10;
/** Two reads of the original, the copy, a read of it, the delete, and a share of the listings. */
const REQUESTS_PER_MOVE = 6;
/** A move that is cut off has to read its pages again, so none starts with less time than this. */
const TIME_FOR_A_GROUP = 22 * SECOND;
const ASK_AGAIN_AFTER = 2 * SECOND;
const MOST_ATTEMPTS = 3;

export interface Move {
  pageId: string;
  sectionId: string;
}

/** A move that is still to be made: its place in the list, and how many calls have failed to finish it. */
export type Remaining = [index: number, attempts: number];

export interface MoveRow {
  pageId: string;
  newPageId: string | null;
  changeId: string | null;
  error: string | null;
  brokenLinks: BrokenLink[];
}

/** Moves many pages, a group at a time, each as `PageMover` does. */
export class BulkMover {
  readonly #dependencies: WriteDependencies;
  readonly #mover: PageMover;

  constructor(dependencies: WriteDependencies, mover: PageMover) {
    this.#dependencies = dependencies;
    this.#mover = mover;
  }

  async pages(
    moves: Move[],
    root: Root | undefined,
    remaining: Remaining[] = moves.map((_, index) => [index, 0]),
  ): Promise<{ items: MoveRow[]; remaining: Remaining[]; note: string | null }> {
    this.#mover.requireTrash();
    const context = await this.#dependencies.sources.open();
    const listings: CallListings = { atStart: new Map(), copies: [] };
    // Moves into one section share its listings.
    const waiting = remaining.toSorted(([a], [b]) => moves[a]!.sectionId.localeCompare(moves[b]!.sectionId));
    const rows = new Map<number, MoveRow>();
    const unfinished: Remaining[] = [];
    let obstacle: string | undefined;
    while (waiting.length > 0 && !obstacle) {
      const room = await this.#roomForMoves();
      if (typeof room === 'string') {
        obstacle = room;
        break;
      }
      const taken = waiting.splice(0, room);
      const group = new MoveGroup(this.#dependencies, context, listings, taken.length);
      const move = async ([index, attempts]: Remaining): Promise<void> => {
        const { pageId, sectionId } = moves[index]!;
        const row = { pageId, newPageId: null, changeId: null, error: null, brokenLinks: [] };
        const member = group.join();
        try {
          const destination = { section: sectionId, root, keepOriginal: false, member };
          const { id, changeId, brokenLinks } = await this.#mover.page({ page: pageId, root }, destination);
          rows.set(index, { ...row, newPageId: id, changeId, brokenLinks });
        } catch (error) {
          if (!isFailure(error)) throw error;
          const isThrottled = error.code === 'throttled';
          const mayPass = isFailure(
            error,
            'timeout',
            'unavailable',
            'write_unconfirmed',
            'store_unavailable',
          );
          if (isThrottled) obstacle = error.message;
          if (isThrottled || (mayPass && attempts + 1 < MOST_ATTEMPTS))
            unfinished.push([index, attempts + Number(mayPass)]);
          else rows.set(index, { ...row, error: error.message });
        } finally {
          member.leave();
        }
      };
      await Promise.all(taken.map(move));
    }

    const left = [...unfinished, ...waiting];
    const items = [...rows].toSorted(([a], [b]) => a - b).map(([, row]) => row);
    const note = joinNotes(
      items.some(({ changeId }) => changeId) &&
        'A moved page has a new id, and links to the old one no longer work.',
      left.length > 0 &&
        `${counted(left.length, 'move')} still to make: call again with nextCursor, which makes no second copy.`,
      left.length > 0 && obstacle,
    );
    return { items, remaining: left, note };
  }

  /** How many moves can start now, or why none can in this call. It waits while only this minute's requests are used up. */
  async #roomForMoves(): Promise<number | string> {
    const { gate, clock } = this.#dependencies;
    for (;;) {
      const { minute, hour } = await gate.room();
      if (hour < REQUESTS_PER_MOVE)
        return "This hour's OneNote requests are used up; get_status shows how many are left.";
      const room = Math.min(MOST_AT_ONCE, Math.floor(Math.min(minute, hour) / REQUESTS_PER_MOVE));
      const isShortOfTime = timeLeft(clock) < (room > 0 ? TIME_FOR_A_GROUP : 2 * ASK_AGAIN_AFTER);
      if (isShortOfTime) return 'The time for this call is up.';
      if (room > 0) return room;
      await clock.sleep(ASK_AGAIN_AFTER);
    }
  }
}
