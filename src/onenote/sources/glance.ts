import { isFailure } from '../../core/failure.ts';
import { logBug, bestEffort, type Log } from '../../core/log.ts';
import type { Container } from '../../model/directory.ts';
import type { Root } from '../../model/model.ts';
import type { Keeper } from '../../mirror/keeper.ts';
import type { Mirror } from '../../mirror/mirror.ts';
import type { View } from '../../mirror/sync/refresh.ts';
import type { PageStanding, Survey } from '../../mirror/status/sync-status.ts';
import { locate, placeIn, type LocatedPage } from '../../model/places.ts';

/** The mirror as one tool call has it. Nothing that goes wrong with the mirror fails the call. */
export class Glance {
  readonly #mirror: Mirror;
  readonly #log: Log;
  #view: View;

  private constructor(mirror: Mirror, survey: Survey, log: Log) {
    this.#mirror = mirror;
    this.#log = log;
    this.#view = mirror.refresher.view(survey);
  }

  /** A sentence instead, on why there is none, while the store is down or its selection is damaged. */
  static async at(mirror: Mirror, log: Log): Promise<Glance | string> {
    try {
      return new Glance(mirror, await mirror.keeper.look(), log);
    } catch (error) {
      if (!isFailure(error)) logBug(log, error);
      return isFailure(error, 'unreadable') ? error.message : 'The mirror cannot be reached just now.';
    }
  }

  get keeper(): Keeper {
    return this.#mirror.keeper;
  }

  get survey(): Survey {
    return this.#view.survey;
  }

  /** What falls due after this time does not put an answer in doubt. */
  get asOf(): number {
    return this.#view.asOf;
  }

  /** Why the answer may be behind, for a note. */
  get caveat(): string {
    const { trouble, finished } = this.#view;
    if (trouble) return `OneNote could not be checked, so this may be behind. ${trouble.message}`;
    return finished
      ? 'OneNote was not checked just now, so this may be behind.'
      : 'The mirror is still catching up with OneNote, so this may be behind.';
  }

  hasTree(root: Root): boolean {
    return this.survey.roots.includes(root) && this.survey.state.get('tree', root) !== undefined;
  }

  checkedAt(root: Root): number {
    return this.survey.state.get('check', root)?.at ?? 0;
  }

  isChecked(root: Root): boolean {
    return this.#view.checkedRoots.has(root);
  }

  /** Whether a finished refresh that still holds has seen all of `container`. */
  isRefreshed(container: Container): boolean {
    return (
      this.#view.finished && this.isChecked(container.root) && !this.survey.directory.isPartial(container)
    );
  }

  locate({ entry, home, modifiedAt }: PageStanding): LocatedPage {
    return locate(placeIn(this.survey.directory, home.section), entry, modifiedAt);
  }

  async refresh(): Promise<void> {
    this.#view = await this.#mirror.refresher.refresh(this.#view);
  }

  /** Waits for a live read to enter the mirror, and sees the result. False if it could not be stored. */
  async absorb(intake: Promise<unknown>, checkedRoot?: Root): Promise<boolean> {
    const stored = intake.then(() => true);
    if (!(await bestEffort(stored, this.#log))) return false;
    const checked = new Set([...this.#view.checkedRoots, ...(checkedRoot ? [checkedRoot] : [])]);
    this.#view = this.#mirror.refresher.view(this.keeper.survey(this.survey.selection), checked);
    return true;
  }

  readContent(pageId: string): ReturnType<Keeper['replica']['readContent']> {
    return bestEffort(this.keeper.replica.readContent(pageId), this.#log);
  }
}
