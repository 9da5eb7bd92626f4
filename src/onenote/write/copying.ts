import { z } from 'zod';
import { SECOND } from '../../core/clock.ts';
import { Failure, ignoreFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { sha256 } from '../../core/signing.ts';
import { GraphFailure, tryAgainAt } from '../../graph/failure.ts';
import type { Address, Operation, PageContent } from '../../model/model.ts';
import { RootSchema } from '../../model/root-schema.ts';
import { LISTING_LAG } from '../../mirror/index.ts';
import { readStored, versioned } from '../../store/format.ts';
import type { Fields } from '../../store/store.ts';
import { hasTitle } from '../lookup/titles.ts';
import { expiredIn, nextExpiry } from '../../user-data/expiry.ts';
import { isUnclear, poll, reserveTime, sendPastCollisions, TIME_TO_WRITE } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';

/** Each poll costs one of the hour's requests. */
const POLLS = [1, 2, 4, 8, 12].map((seconds) => seconds * SECOND);
const TIME_TO_FINISH = TIME_TO_WRITE + 4 * SECOND;
const TIDIED_AT_ONCE = 5;

const Progress = z.object({
  /** The original at the time of the request, and the pages of the target section that had its title already. */
  fingerprint: z.string(),
  title: z.string(),
  namesakeIds: z.array(z.string()),
  /** Until then, a copy that cannot be found may only be late. */
  awaitedUntil: z.number(),
  /** Null until Graph has named one. It may be at work all the same. */
  operation: z.object({ root: RootSchema, id: z.string(), beta: z.boolean() }).nullable(),
  copyId: z.string().nullable(),
  trashId: z.string().nullable(),
  /** Other pages of its title may be on their way into the section too. */
  isOneOfMany: z.boolean().default(false),
  /** The original's, which a copy keeps. */
  createdAt: z.string().nullable().default(null),
  /** When the record expires. It has this name because the store sorts by it. */
  revision: z.number(),
});
export type Progress = z.infer<typeof Progress>;
export type Copied = Progress & { copyId: string };

/** How a copy is known in a listing, which shows nothing of where it came from. */
export type IsCopy = (content: PageContent) => Promise<boolean>;

/** Asked at each poll before the operation is. It gives the copy's id, or says to wait or to ask the operation. */
export type Shortcut = (operation: Operation) => Promise<{ copyId: string } | 'later' | 'ask'>;

export const AGAIN =
  'Call move_page again with the same arguments: it goes on with this copy and makes no second one.';

/**
 * The copying of one page into one section. It is stored before Graph is asked, so that any later call, on any
 * instance, goes on with it instead of asking again.
 */
export class Copying {
  readonly #dependencies: WriteDependencies;
  readonly #page: Address;
  readonly #section: Address;
  readonly #collection: string;
  readonly #path: string;

  constructor(dependencies: WriteDependencies, page: Address, section: Address) {
    this.#dependencies = dependencies;
    this.#page = page;
    this.#section = section;
    this.#collection = `${dependencies.store.accountRoot}/copies`;
    this.#path = `${this.#collection}/${sha256(`${page.id}\n${section.id}`).slice(0, 32)}`;
  }

  async recall(): Promise<Progress | undefined> {
    return readProgress(await this.#dependencies.store.documents.get(this.#path));
  }

  /** Asks Graph for the copy, unless another instance just has. */
  async start(
    before: Pick<Progress, 'fingerprint' | 'title' | 'namesakeIds' | 'trashId' | 'isOneOfMany' | 'createdAt'>,
    isCopy: IsCopy,
  ): Promise<Progress> {
    const { store, writer, clock, log } = this.#dependencies;
    const awaitedUntil = clock.now() + LISTING_LAG;
    const claim = { ...before, awaitedUntil, operation: null, copyId: null, revision: nextExpiry(clock) };
    const earlier = await store.documents.transact(async (transaction) => {
      const stored = readProgress(await transaction.get(this.#path));
      if (!stored) transaction.set(this.#path, versioned(claim));
      return stored;
    });
    if (earlier) return earlier;
    await bestEffort(this.#tidy(), log);

    try {
      const asked = await sendPastCollisions<Partial<Progress>>(this.#dependencies, {
        spacingKey: this.#section.id,
        isSeenInListing: true,
        send: async () => ({ operation: await writer.copyPage(this.#page, this.#section) }),
        check: async () => {
          const copyId = await this.#listedCopy(claim, isCopy);
          return copyId ? { landed: { copyId } } : 'absent';
        },
      });
      return await this.save({ ...claim, ...asked });
    } catch (error) {
      if (isUnclear(error)) return claim;
      await this.forget(claim);
      throw error;
    }
  }

  /** Resolves once the copy exists, or to undefined if it is clear that it never will. */
  async finish(
    progress: Progress,
    isResumed: boolean,
    isCopy: IsCopy,
    shortcut?: Shortcut,
  ): Promise<Copied | undefined> {
    const { clock } = this.#dependencies;
    if (progress.copyId) return { ...progress, copyId: progress.copyId };
    const isOverdue = clock.now() >= progress.awaitedUntil;
    const pauses = isResumed ? [0, ...(isOverdue ? [] : POLLS.slice(2))] : POLLS;
    const copyId = await reserveTime(clock, TIME_TO_FINISH, () =>
      poll(clock, pauses, () => this.#poll(progress, isCopy, shortcut)),
    );
    if (copyId) return this.save({ ...progress, copyId, awaitedUntil: clock.now() + LISTING_LAG });
    if (copyId === null) return undefined;
    if (progress.operation && isOverdue) {
      throw new Failure(
        'unavailable',
        'The copy that an earlier call asked for seems to be stuck in OneNote. The original is untouched.',
        'Try again in some hours, which makes no second copy, or move the page in OneNote.',
      );
    }
    if (progress.operation) {
      throw new Failure('timeout', 'OneNote is still copying the page. The original is untouched.', AGAIN);
    }
    throw new Failure(
      'write_unconfirmed',
      'OneNote did not confirm the request to copy the page, and no copy shows yet. The original is untouched.',
      `${AGAIN} If none appears, a later call asks anew. ${tryAgainAt(progress.awaitedUntil, clock.now())}`,
    );
  }

  /** What is not stored here, a later call finds out again by listing the section. */
  async save<Saved extends Progress>(progress: Saved): Promise<Saved> {
    await bestEffort(
      this.#dependencies.store.documents.set(this.#path, versioned(progress)),
      this.#dependencies.log,
    );
    return progress;
  }

  /** Leaves alone a newer copy that another instance has begun. */
  async forget({ revision }: Progress): Promise<void> {
    const forgetting = this.#dependencies.store.documents.transact(async (transaction) => {
      if ((await transaction.get(this.#path))?.revision === revision) transaction.delete(this.#path);
    });
    await bestEffort(forgetting, this.#dependencies.log);
  }

  /** The copy's id; undefined while it may yet come; null if it will not. */
  async #poll(
    progress: Progress,
    isCopy: IsCopy,
    shortcut: Shortcut | undefined,
  ): Promise<string | null | undefined> {
    const { operation, awaitedUntil } = progress;
    const { reader, clock } = this.#dependencies;
    try {
      const found = (operation && (await shortcut?.(operation))) ?? 'ask';
      if (found !== 'ask') return found === 'later' ? undefined : found.copyId;
      const state = operation && (await ignoreFailure(reader.operation(operation), 'not_found'));
      if (state?.status === 'running') return undefined;
      if (state?.pageId) return state.pageId;
      if (state?.status === 'failed') {
        await this.forget(progress);
        throw new Failure(
          'unavailable',
          `The page was not copied, and the original is untouched. ${state.error}`,
          'Try again later, or move the page in OneNote.',
        );
      }
      return (await this.#listedCopy(progress, isCopy)) ?? (clock.now() < awaitedUntil ? undefined : null);
    } catch (error) {
      if (!(error instanceof GraphFailure)) throw error;
      if (error.code === 'timeout' || error.code === 'unavailable') return undefined;
      throw new Failure(error.code, `The copy could not be checked on. ${error.message}`, AGAIN);
    }
  }

  async #listedCopy(progress: Progress, isCopy: IsCopy): Promise<string | undefined> {
    const { reader, clock } = this.#dependencies;
    const { title, namesakeIds, isOneOfMany, createdAt, awaitedUntil } = progress;
    const listed = await reader.pages(this.#section);
    const candidates = listed.filter((page) => hasTitle(page, title) && !namesakeIds.includes(page.id));
    if (!isOneOfMany) return candidates[0]?.id;
    for (const { id } of candidates) {
      const content = await ignoreFailure(reader.content({ root: this.#section.root, id }), 'not_found');
      if (content && (await isCopy(content))) return id;
    }
    // The original may have been edited since. Giving its copy up would lead to a second one.
    const isOverdue = clock.now() >= awaitedUntil;
    return candidates.find((page) => isOverdue && page.createdDateTime === createdAt)?.id;
  }

  async #tidy(): Promise<void> {
    const { store, clock } = this.#dependencies;
    for (const id of await expiredIn(store.documents, this.#collection, clock, TIDIED_AT_ONCE)) {
      await store.documents.delete(`${this.#collection}/${id}`);
    }
  }
}

const readProgress = (fields: Fields | undefined): Progress | undefined =>
  fields && readStored(Progress, fields, 'record of a copy');
