import { isDeepStrictEqual } from 'node:util';
import { Directory, type ContainerOf } from '../../model/directory.ts';
import type { Address, Root } from '../../model/model.ts';
import { locate, placeIn, type LocatedPage } from '../../model/places.ts';
import { isActive, isSelected, selectedRoots, type Selection } from '../selection.ts';
import type { MirrorState } from '../storage/state.ts';
import { SECTIONS_THAT_PROVE_IDS } from './file-plan.ts';
import {
  isUnsettled,
  renewPageStatus,
  sectionStatusOf,
  type PageStatus,
  type SectionStatus,
} from './page-status.ts';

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
  /** Those of them that are unsettled. Mostly there are few. */
  readonly unsettledSections = new Map<string, SectionStatus>();
  /** By key. */
  readonly pages = new Map<string, PageStatus>();
  /** Grows with every change to these. */
  updates = 0;
  /** Another one whenever a page comes or goes, or its `searchable` changes. */
  pagesVersion = Symbol();
  /** The keys of pages that have another id in Graph, by that id and by the one that was derived for them. */
  readonly #keys = { byGraphId: new Map<string, string>(), byDerivedId: new Map<string, string>() };

  /** Updates `former` where it can, so that the cost of a change does not grow with the account. */
  static of(state: MirrorState, selection: Selection, former: SyncStatus | undefined): SyncStatus {
    const changes = state.takeChanges();
    const isSameTree =
      former?.state === state && !changes.some(({ kind }) => kind === 'tree' || kind === 'idRule');
    if (!isSameTree || !isDeepStrictEqual(former.selection, selection))
      return new SyncStatus(state, selection);
    const ids = new Set(changes.map(({ id }) => id));
    const bySection = Map.groupBy(ids, (id) => former.sections.get(id) ?? former.pages.get(id)?.parent);
    for (const [status, [id, ...others]] of bySection) {
      const onlyPage = others.length === 0 && status?.pages.find(({ entry }) => entry.id === id);
      if (onlyPage) former.#updatePage(onlyPage);
      else if (status) former.#updateSection(status.section, status.active);
    }
    return former;
  }

  private constructor(state: MirrorState, selection: Selection) {
    this.state = state;
    this.selection = selection;
    this.roots = selectedRoots(selection);
    this.directory = new Directory(this.roots.flatMap((root) => state.get('tree', root) ?? []));
    for (const notebook of this.directory.notebooks.filter((each) => this.selects(each))) {
      for (const section of this.directory.sectionsIn(notebook))
        this.#updateSection(section, isActive(selection, notebook));
    }
  }

  selects(notebook: Address): boolean {
    return isSelected(this.selection, notebook);
  }

  /** By any id that we have shown for it, or that Graph has. */
  find(id: string): PageStatus | undefined {
    return this.pages.get(id) ?? this.pages.get(this.#keys.byGraphId.get(id) ?? '') ?? this.#derivedFor(id);
  }

  /** The two pages that `id` can mean, if we derived it for one and a listing has since shown it to be another's. */
  claimantsOf(id: string): [PageStatus, PageStatus] | undefined {
    const [derivedFor, owner] = [this.#derivedFor(id), this.find(id)];
    return derivedFor && owner && derivedFor !== owner ? [derivedFor, owner] : undefined;
  }

  /** The id to show: Graph's where it is known, or can be derived by a rule that this account has proven. */
  idOf(page: PageStatus): string {
    const { id, graphId, derivedId } = page.entry;
    if (graphId !== null) return !graphId || this.claimantsOf(graphId) ? id : graphId;
    const { wasProven, isRefuted } = this.#idRule(page);
    return derivedId && wasProven && !isRefuted ? derivedId : id;
  }

  locate(page: PageStatus): LocatedPage {
    const id = this.idOf(page);
    const entry = id === page.entry.id ? page.entry : { ...page.entry, id };
    return locate(placeIn(this.directory, page.parent.section), entry, page.modifiedAt);
  }

  /** A derived id is shown only once the rule is proven. Before that, such an id can only be Graph's own. */
  #derivedFor(id: string): PageStatus | undefined {
    const page = this.pages.get(this.#keys.byDerivedId.get(id) ?? '');
    return page && this.#idRule(page).wasProven ? page : undefined;
  }

  #idRule({ parent }: PageStatus): { wasProven: boolean; isRefuted: boolean } {
    const { agreed = 0, isRefuted = false } = this.state.get('idRule', parent.section.root) ?? {};
    return { wasProven: agreed >= SECTIONS_THAT_PROVE_IDS, isRefuted };
  }

  #updateSection(section: ContainerOf<'section'>, active: boolean): void {
    const formerPages = this.sections.get(section.id)?.pages ?? [];
    for (const page of formerPages) {
      if (this.pages.get(page.entry.id) === page) this.pages.delete(page.entry.id);
    }
    const status = sectionStatusOf(this.state, section, active);
    this.sections.set(section.id, status);
    this.#noteChange(status, areEquallySearchable(formerPages, status.pages));
    for (const page of status.pages) {
      const { id, graphId, derivedId } = page.entry;
      this.pages.set(id, page);
      if (graphId) this.#keys.byGraphId.set(graphId, id);
      if (derivedId) this.#keys.byDerivedId.set(derivedId, id);
    }
  }

  #updatePage(former: PageStatus): void {
    const page = renewPageStatus(this.state, former);
    this.pages.set(page.entry.id, page);
    this.#noteChange(page.parent, page.searchable === former.searchable);
  }

  #noteChange(status: SectionStatus, isEquallySearchable: boolean): void {
    const { id } = status.section;
    this.updates++;
    if (!isEquallySearchable) this.pagesVersion = Symbol();
    if (isUnsettled(status)) this.unsettledSections.set(id, status);
    else this.unsettledSections.delete(id);
  }
}

const areEquallySearchable = (a: PageStatus[], b: PageStatus[]): boolean =>
  a.length === b.length &&
  a.every(
    ({ entry, searchable }, index) => entry.id === b[index]!.entry.id && searchable === b[index]!.searchable,
  );
