import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { joinNotes } from '../../core/notes.ts';
import { GraphFailure } from '../../graph/failure.ts';
import { WRITE_LAG } from '../../mirror/index.ts';
import type { PageContent } from '../../model/model.ts';
import type { Verdict } from '../../page/write/outcome.ts';
import type { PageChange, PlanFor } from '../../page/write/page-change.ts';
import type { WritePlan } from '../../page/write/plan.ts';
import { whereaboutsOf, type Draft, type Recorded, type UndoIds } from '../history/history.ts';
import { partsFor, type BytesOf } from './copied-files.ts';
import type { WriteDependencies } from './dependencies.ts';
import { isConflict, pause, sendOnce } from './once.ts';
import { aboutDifferences, aboutInk, aboutReplacedWhole } from './reports.ts';
import { spacingKeyOf, type LivePage, type Target, type WriteTargets } from './targets.ts';

const MOST_PLANS = 3;
const TIME_TO_READ_BACK = 15 * SECOND;
/** For this long after a read-back came too early, the next ones wait out the lag first. */
const LAG_REMEMBERED = 10 * MINUTE;

export interface PatchOptions<Given extends PageChange> {
  bytesOf?: BytesOf;
  /** Sees each plan before it is sent. It may refuse, or return false if the page is already as wanted. */
  approve?(plan: PlanFor<Given>, page: LivePage): Promise<boolean> | boolean;
  undo?: UndoIds;
}

export interface Patched<Given extends PageChange> extends Recorded {
  plan: PlanFor<Given>;
  before: LivePage;
}

interface Job {
  target: Target;
  change: PageChange;
  before: LivePage;
  plan: WritePlan;
}

type ReadBack = Verdict & { content: PageContent };

/** Makes one change to a page whose lock is held: one read for fresh ids, one PATCH, one read back. */
export class PagePatcher {
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;
  #lagsUntil = 0;
  #lacksETagsUntil = 0;

  constructor(dependencies: WriteDependencies, targets: WriteTargets) {
    this.#dependencies = dependencies;
    this.#targets = targets;
  }

  async patch<Given extends PageChange>(
    target: Target,
    change: Given,
    options: PatchOptions<Given> = {},
  ): Promise<Patched<Given>> {
    let refusedETag: string | undefined;
    for (let plans = 1; ; plans++) {
      await this.#dependencies.spacing.wait(spacingKeyOf(target));
      const { plan, before, inkNote } = await this.#plan(target, change, refusedETag);
      const isNeeded = ((await options.approve?.(plan, before)) ?? true) && plan.commands.length > 0;
      if (!isNeeded)
        return { plan, before, changeId: null, note: 'The page was already so; nothing was sent.' };
      try {
        const { changeId, note } = await this.#send(
          { target, change, before, plan },
          options.bytesOf,
          options.undo,
        );
        const isUnguarded = !before.eTag && plan.replacedWhole.length > 0;
        return {
          plan,
          before,
          changeId,
          note: joinNotes(
            note,
            ...plan.notes,
            inkNote,
            isUnguarded && aboutReplacedWhole(plan.replacedWhole),
          ),
        };
      } catch (error) {
        if (lacksOutline(error, plan)) throw noOutline(error);
        // Someone's edit has just changed the page. Nothing was applied, so plan again once Graph shows that edit.
        if (!isConflict(error) || plans === MOST_PLANS) throw error;
        refusedETag = before.eTag;
        await pause(this.#dependencies.clock, WRITE_LAG);
      }
    }
  }

  /** A read after a write. If it fails the write stands, unless it finds the page gone. */
  readAfterWrite<T>(read: () => Promise<T>): Promise<T | undefined> {
    const { clock, log } = this.#dependencies;
    const reading = withDeadline(clock, TIME_TO_READ_BACK, read);
    return reading.catch((error: unknown) => {
      if (isFailure(error, 'not_found')) throw vanished(error);
      return bestEffort(reading, log);
    });
  }

  async #plan<Given extends PageChange>(
    target: Target,
    change: Given,
    refusedETag: string | undefined,
  ): Promise<{ plan: PlanFor<Given>; before: LivePage; inkNote: string | null }> {
    const { workers, reader, clock } = this.#dependencies;
    let before = await this.#targets.read(target);
    const ink = change.kind !== 'title' && before.inkml ? await workers.inkExtent(before.inkml) : undefined;
    const boxes = ink?.boxes ?? [];
    const planned = () =>
      workers.planChange(change, { html: before.html, ink: boxes, hasETag: Boolean(before.eTag) });
    let plan = await planned();

    // Only the read without ink is known to give an ETag that a PATCH accepts. It is worth a request when much is at stake.
    const wantsETag = !before.eTag && plan.replacedWhole.length > 0 && clock.now() >= this.#lacksETagsUntil;
    if (wantsETag || (refusedETag && before.eTag === refusedETag)) {
      const { html, eTag } = await reader.content(target, { withInk: false });
      if (!eTag) this.#lacksETagsUntil = clock.now() + 24 * HOUR;
      before = { ...before, html, eTag };
      plan = await planned();
    }

    const mayMoveText = boxes.length > 0 && change.kind !== 'append' && change.kind !== 'todo';
    const moved = mayMoveText ? await workers.textMovedUnderInk(before.html, plan.planned, boxes) : [];
    const inkNote = joinNotes(
      ink?.complete === false && "The page's handwriting is damaged, so the new text may lie on some of it.",
      moved.length > 0 && aboutInk(moved),
    );
    return { plan, before, inkNote };
  }

  async #send(job: Job, bytesOf: BytesOf | undefined, undo: UndoIds | undefined): Promise<Recorded> {
    const { writer, history, clock } = this.#dependencies;
    const { target, change, before, plan } = job;
    const parts = bytesOf ? await partsFor(plan.copies, bytesOf) : [];
    const draft = { ...draftOf(job), ...undo };
    // A refill is part of the restore that is on record.
    const [pending, recording] = await Promise.all([
      this.#targets.beginWrite(target),
      change.kind === 'refill' ? undefined : history.begin(draft),
    ]);
    const confirmed = await sendOnce<ReadBack | null>(this.#dependencies, {
      pending,
      recording,
      spacingKey: spacingKeyOf(target),
      send: () => writer.patch(target, plan.commands, parts, before.eTag).then(() => null),
      check: () =>
        this.#readBack(job).then((seen) => (seen.outcome === 'landed' ? { landed: seen } : seen.outcome)),
      howToCheck: () =>
        `In a minute, read page ${target.id} with get_page_content, and repeat this call only if the change is missing.`,
    });
    const showsAt = clock.now() + WRITE_LAG;
    const seen =
      confirmed ??
      (await this.#check(job, showsAt).catch(async (error: unknown) => {
        await pending.unsure();
        throw error;
      }));
    const shown = seen?.outcome === 'landed' ? seen.content : undefined;
    await pending.changed(shown, change.kind === 'title' ? change.title : undefined);
    const isAsPlanned =
      shown && !seen?.differences && draft.kind === 'edited' && (await this.#keepsResourceIds(plan, shown));
    const recorded = await recording?.done(isAsPlanned ? { after: shown.html, isSeen: true } : {});
    if (seen?.differences && seen.outcome !== 'absent') {
      const note = 'Found just after a write of this server, which OneNote may have misapplied.';
      const { title } = draft;
      await history.recordSeen({
        ...whereaboutsOf(target, target.located),
        kind: 'edited',
        title,
        before: plan.planned,
        after: seen.content.html,
        note,
      });
    }
    if (!shown) {
      // Whoever reads or writes next, on any instance, should find the change there.
      this.#targets.noteOutdated(target, before.html);
      await pause(clock, showsAt - clock.now());
    }
    const isLate = !shown && !seen?.differences;
    const note = joinNotes(
      isLate &&
        'OneNote accepted the change, but may need a moment to show it, so the page was not checked. Do not repeat it.',
      isLate && plan.commands[0]?.target === 'body' && `If it never shows: ${NO_OUTLINE} ${INSTEAD}`,
      seen?.differences && aboutDifferences(seen.differences),
      recorded?.note,
    );
    return { changeId: recorded?.changeId ?? null, note };
  }

  async #readBack({ target, before, plan }: Job): Promise<ReadBack> {
    const { reader, workers } = this.#dependencies;
    const content = await reader.content(target);
    return { content, ...(await workers.judgeWrite(before.html, plan.planned, content.html)) };
  }

  /** Reads the page back when that is likely to show a write which Graph has just accepted, and once more if it was too early. */
  async #check(job: Job, showsAt: number): Promise<ReadBack | undefined> {
    const { clock } = this.#dependencies;
    const readBack = () => this.readAfterWrite(() => this.#readBack(job));
    if (clock.now() >= this.#lagsUntil) {
      const seen = await readBack();
      if (!seen || seen.outcome === 'landed') return seen;
      if (seen.outcome === 'absent') this.#lagsUntil = clock.now() + LAG_REMEMBERED;
    }
    await pause(clock, showsAt - clock.now());
    return readBack();
  }

  /** Otherwise an undo would take the pictures that were there already for new ones. */
  async #keepsResourceIds({ planned }: WritePlan, { html }: PageContent): Promise<boolean> {
    const { workers } = this.#dependencies;
    const idsIn = async (page: string) =>
      (await workers.renderPage(page, 'markdown')).resources.map(({ id }) => id);
    return new Set(await idsIn(planned)).isSubsetOf(new Set(await idsIn(html)));
  }
}

function draftOf({ target, change, before, plan }: Job): Draft {
  const whereabouts = whereaboutsOf(target, target.located);
  return change.kind === 'title'
    ? { ...whereabouts, kind: 'renamed', title: change.title, formerTitle: before.title }
    : { ...whereabouts, kind: 'edited', title: before.title, before: before.html, after: plan.planned };
}

/** `body` is the first outline, whatever its id, so it can be missing only if the page has none. */
const lacksOutline = (error: unknown, { commands }: WritePlan): boolean =>
  commands[0]?.target === 'body' &&
  error instanceof GraphFailure &&
  ['20120', '20149', '20134', '20135', '20141'].includes(error.graphCode ?? '');

const NO_OUTLINE =
  'The page has no text box to append to, as when it holds only printouts or pictures, and Microsoft lets no app add one.';
const INSTEAD =
  'Type something on the page in OneNote first, or use create_page, where ![](resource:ID) copies its pictures.';

const noOutline = (cause: unknown): Failure =>
  new Failure('unsupported', `${NO_OUTLINE} Nothing was changed.`, INSTEAD, { cause });

const vanished = (cause: unknown): Failure =>
  new Failure(
    'write_unconfirmed',
    'The page was moved or deleted while it was being changed, so the change may or may not have gone with it.',
    'Search for the page by its title and read it. Repeat the change there only if it is missing.',
    { cause },
  );
