import { MINUTE, SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { joinNotes } from '../../core/notes.ts';
import { GraphFailure } from '../../graph/failure.ts';
import type { PageContent } from '../../model/model.ts';
import { WRITE_LAG } from '../../mirror/index.ts';
import type { Body } from '../../page/write/body.ts';
import type { Edit } from '../../page/write/edit.ts';
import type { Outcome } from '../../page/write/outcome.ts';
import type { PageChange, PlanFor } from '../../page/write/page-change.ts';
import type { TodoChange } from '../../page/write/todo.ts';
import { rowOf, titleOf, type LocatedPage, type PageRow } from '../../model/places.ts';
import type { LivePage, PageReference, Target, WriteTargets } from './targets.ts';
import { pause, sendOnce } from './once.ts';
import type { WriteParts } from './dependencies.ts';

const TIME_TO_READ_BACK = 15 * SECOND;
/** For this long after a read-back came too early, the next ones wait out the lag first. */
const LAG_REMEMBERED = 10 * MINUTE;

type Noted<T> = T & { note: string | null };
type Revised<Kind> = Noted<{ plan: PlanFor<Extract<PageChange, { kind: Kind }>>; before: LivePage }>;
type Changed = { pageId: string; pageTitle: string; changed: boolean };

/** Changes pages that exist: one read for fresh ids, one PATCH, one read back. */
export class PageEditor {
  readonly #parts: WriteParts;
  readonly #desk: WriteTargets;
  #lagsUntil = 0;

  constructor(parts: WriteParts, desk: WriteTargets) {
    this.#parts = parts;
    this.#desk = desk;
  }

  append(page: PageReference, body: Body): Promise<Noted<PageRow & { placement: string }>> {
    const revision = { kind: 'append', body } as const;
    return this.#inTurn(page, revision, async (found) => {
      const target = await this.#desk.locate(found);
      // A conflict means that someone's edit has just replaced the target element. Nothing was applied, so plan again.
      const { plan, before, note } = await this.#revise(target, revision).catch(async (error: unknown) => {
        if (!isConflict(error)) throw error;
        await pause(this.#parts.clock, WRITE_LAG);
        return this.#revise(target, revision);
      });
      const row = this.#rowOf(target.located, before.title);
      return { ...row, placement: plan.placement, note: joinNotes(...plan.notes, note) };
    });
  }

  retitle(page: PageReference, title: string): Promise<Noted<PageRow>> {
    const revision = { kind: 'title', title } as const;
    return this.#inTurn(page, revision, async (found) => {
      const target = await this.#desk.locate(found);
      const { note } = await this.#revise(target, revision);
      return { ...this.#rowOf(target.located, title), note };
    });
  }

  edit(
    page: PageReference,
    edits: Edit[],
  ): Promise<Noted<Changed & Pick<Revised<'edit'>['plan'], 'blocks'>>> {
    const revision = { kind: 'edit', edits } as const;
    return this.#inTurn(page, revision, async (target) => {
      const revised = await this.#revise(target, revision);
      const { plan, note } = revised;
      return { ...summary(target, revised), blocks: plan.blocks, note: joinNotes(...plan.notes, note) };
    });
  }

  setTodo(
    page: PageReference,
    change: TodoChange,
  ): Promise<Noted<Changed & Revised<'todo'>['plan']['todo']>> {
    const revision = { kind: 'todo', change } as const;
    return this.#inTurn(page, revision, async (target) => {
      const revised = await this.#revise(target, revision);
      return { ...revised.plan.todo, ...summary(target, revised), note: revised.note };
    });
  }

  #inTurn<T>(page: PageReference, revision: PageChange, write: (target: Target) => Promise<T>): Promise<T> {
    return this.#parts.turns.take(
      async () => {
        await this.#parts.workers.checkRevision(revision);
        return this.#desk.find(page);
      },
      async (target, { isLeased }) => {
        const result = await write(target);
        if (!isLeased) await this.#checkSurvives(target);
        return result;
      },
    );
  }

  /** Another instance may be deleting the page, having last looked at it before the write showed. */
  async #checkSurvives(target: Target): Promise<void> {
    await pause(this.#parts.clock, WRITE_LAG);
    await this.#lookAfterWrite(() => this.#parts.reader.content(target));
  }

  /** A look that fails leaves the write standing, unless it finds the page gone. */
  #lookAfterWrite<T>(look: () => Promise<T>): Promise<T | undefined> {
    const { clock, log } = this.#parts;
    const looking = withDeadline(clock, TIME_TO_READ_BACK, look);
    return looking.catch((error: unknown) => {
      if (isFailure(error, 'not_found')) throw vanished(error);
      return bestEffort(looking, log);
    });
  }

  async #revise<Given extends PageChange>(
    target: Target,
    revision: Given,
  ): Promise<Noted<{ plan: PlanFor<Given>; before: LivePage }>> {
    const { workers } = this.#parts;
    const before = await this.#desk.read(target);
    const ink =
      revision.kind === 'append' && before.inkml ? await workers.inkExtent(before.inkml) : undefined;
    const plan = await workers.planRevision(revision, before.html, ink?.boxes ?? []);
    const { commands } = plan as PlanFor<PageChange>;
    if (commands.length === 0) return { plan, before, note: 'The page was already so; nothing was sent.' };

    const isShown = await this.#patch(target, revision, commands, before.html).catch((error: unknown) => {
      // `body` is the first outline, whatever its id, so it can be missing only if the page has none.
      throw isConflict(error) && commands[0]?.target === 'body' ? noOutline(error) : error;
    });
    const note = joinNotes(
      ink?.complete === false && "The page's handwriting is damaged, so the new text may lie on some of it.",
      !isShown && 'OneNote accepted the change, but may need a moment to show it. Do not repeat it.',
    );
    return { plan, before, note };
  }

  /** Resolves to whether the page was seen to show the change. */
  async #patch(
    target: Target,
    revision: PageChange,
    commands: PlanFor<PageChange>['commands'],
    before: string,
  ): Promise<boolean> {
    const { reader, writer, workers, clock } = this.#parts;
    const readBack = async (): Promise<Sighting> => {
      const content = await reader.content(target);
      return { content, outcome: await workers.judgeRevision(revision, before, content.html) };
    };
    const pending = await this.#desk.beginWrite(target);
    const confirmed = await sendOnce<PageContent | null>(this.#parts, {
      pending,
      send: () => writer.patch(target, commands).then(() => null),
      look: () => readBack().then(({ content, outcome }) => (outcome === 'landed' ? content : undefined)),
      howToCheck: () =>
        `In a minute, read page ${target.id} with get_page_content, and repeat this call only if the change is missing.`,
    });
    const showsAt = clock.now() + WRITE_LAG;
    const shown =
      confirmed ??
      (await this.#shownBy(readBack).catch(async (error: unknown) => {
        await pending.unsure();
        throw error;
      }));
    await pending.changed(shown, revision.kind === 'title' ? revision.title : undefined);
    if (shown) return true;

    // Whoever reads or writes next, on any instance, should find the change there.
    this.#desk.noteOvertaken(target, before);
    await pause(clock, showsAt - clock.now());
    return false;
  }

  /** Spends one request, at the time when it is likely to show a write that Graph has just accepted. */
  async #shownBy(readBack: () => Promise<Sighting>): Promise<PageContent | undefined> {
    const { clock } = this.#parts;
    if (clock.now() < this.#lagsUntil) await pause(clock, WRITE_LAG);
    const sighting = await this.#lookAfterWrite(readBack);
    if (sighting?.outcome === 'absent') this.#lagsUntil = clock.now() + LAG_REMEMBERED;
    return sighting?.outcome === 'landed' ? sighting.content : undefined;
  }

  #rowOf(located: LocatedPage, title: string): PageRow {
    return { ...rowOf({ ...located, modifiedAt: this.#parts.gate.graphNow() }), title: titleOf({ title }) };
  }
}

interface Sighting {
  content: PageContent;
  outcome: Outcome;
}

const isConflict = (error: unknown): boolean => error instanceof GraphFailure && error.code === 'conflict';

const vanished = (cause: unknown): Failure =>
  new Failure(
    'write_unconfirmed',
    'The page was moved or deleted while it was being changed, so the change may or may not have gone with it.',
    'Search for the page by its title and read it. Repeat the change there only if it is missing.',
    { cause },
  );

const noOutline = (cause: unknown): Failure =>
  new Failure(
    'unsupported',
    'The page has no text box to append to, and Microsoft lets no app add one. Nothing was changed.',
    'Type something on the page in OneNote first, or put the text on a new page with create_page.',
    { cause },
  );

function summary({ id }: Target, { plan, before }: Revised<'edit' | 'todo'>): Changed {
  return { pageId: id, pageTitle: before.title, changed: plan.commands.length > 0 };
}
