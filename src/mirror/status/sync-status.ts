import { isDeepStrictEqual } from 'node:util';
import { Directory, type ContainerOf } from '../../model/directory.ts';
import type { Address, Root } from '../../model/model.ts';
import { isActive, isSelected, selectedRoots, type Selection } from '../selection.ts';
import type { MirrorState } from '../storage/state.ts';
import { sectionStatusOf, type PageStatus, type SectionStatus } from './page-status.ts';

/**
 * The status of every selected section and page. Nothing is queued: what is due follows from the records alone, so a
 * crash cannot lose work.
 */
export class SyncStatus {
  readonly state: MirrorState;
  readonly selection: Selection;
  readonly roots: Root[];
  /** Everything under the selected roots, selected or not. */
  readonly directory: Directory;
  readonly sections = new Map<string, SectionStatus>();
  readonly pages = new Map<string, PageStatus>();

  /** Updates `former` where it can, so that the cost of a change does not grow with the account. */
  static of(state: MirrorState, selection: Selection, former: SyncStatus | undefined): SyncStatus {
    const changes = state.takeChanges();
    const isSameTree = former?.state === state && !changes.some(({ kind }) => kind === 'tree');
    if (!isSameTree || !isDeepStrictEqual(former.selection, selection))
      return new SyncStatus(state, selection);
    const touched = new Set(changes.map(({ id }) => former.sections.get(id) ?? former.pages.get(id)?.parent));
    for (const status of touched) if (status) former.#update(status.section, status.active);
    return former;
  }

  private constructor(state: MirrorState, selection: Selection) {
    this.state = state;
    this.selection = selection;
    this.roots = selectedRoots(selection);
    this.directory = new Directory(this.roots.flatMap((root) => state.get('tree', root) ?? []));
    for (const notebook of this.directory.notebooks.filter((each) => this.selects(each))) {
      for (const section of this.directory.sectionsIn(notebook))
        this.#update(section, isActive(selection, notebook));
    }
  }

  selects(notebook: Address): boolean {
    return isSelected(this.selection, notebook);
  }

  #update(section: ContainerOf<'section'>, active: boolean): void {
    for (const page of this.sections.get(section.id)?.pages ?? []) {
      if (this.pages.get(page.entry.id) === page) this.pages.delete(page.entry.id);
    }
    const status = sectionStatusOf(this.state, section, active);
    this.sections.set(section.id, status);
    for (const page of status.pages) this.pages.set(page.entry.id, page);
  }
}
