import { isDeepStrictEqual } from 'node:util';
import { Directory, type ContainerOf } from '../../model/directory.ts';
import { stampOf, type Address, type Root } from '../../model/model.ts';
import type { Copy, Entry, Manifest, Mark, Setback } from '../storage/records.ts';
import { isActive, isSelected, selectedRoots, type Selection } from '../selection.ts';
import type { MirrorState } from '../storage/state.ts';
import { AT_ONCE, NEVER } from './timing.ts';

/** When a listing or a copy stops being trusted, and when reading it again can be tried. */
export interface Need {
  doubtFrom: number;
  tryAt: number;
  marks: Mark[];
  setback: Setback | null;
}

export interface SectionStanding extends Need {
  section: ContainerOf<'section'>;
  stamp: number;
  active: boolean;
  manifest: Manifest;
  pages: PageStanding[];
}

export interface PageStanding extends Need {
  entry: Entry;
  home: SectionStanding;
  copy: Copy | null;
  /** The copy was fetched under the stamps that the page and its section have now. */
  confirmed: boolean;
  /** Due only because this account's page stamps cannot be trusted. */
  merelyUnconfirmed: boolean;
  /** There is a copy, and no write of ours has overtaken it. */
  searchable: boolean;
  /** Its stamp, or the later time at which it was seen to change. */
  modifiedAt: number;
}

/**
 * Where every selected section and page stands. Nothing is queued: what is due follows from the records alone,
 * so a crash cannot lose work. It holds times rather than verdicts, and so lasts until a record changes.
 */
export class Survey {
  readonly state: MirrorState;
  readonly selection: Selection;
  readonly roots: Root[];
  /** Everything under the selected roots, selected or not. */
  readonly directory: Directory;
  readonly sections = new Map<string, SectionStanding>();
  readonly pages = new Map<string, PageStanding>();
  readonly #revision: number;

  /** Sections that no change has touched since `former` are taken from it, so a write costs little in a large account. */
  constructor(state: MirrorState, selection: Selection, former?: Survey) {
    this.state = state;
    this.selection = selection;
    this.#revision = state.revision;
    this.roots = selectedRoots(selection);
    const changedIds = former && this.#idsChangedSince(former);
    this.directory = changedIds
      ? former.directory
      : new Directory(this.roots.flatMap((root) => state.get('tree', root) ?? []));

    for (const notebook of this.directory.notebooks) {
      if (!this.selects(notebook)) continue;
      const active = isActive(selection, notebook);
      for (const section of this.directory.sectionsIn(notebook)) {
        const known = former?.sections.get(section.id);
        const holds = changedIds && known?.section === section && !isTouched(known, changedIds);
        const home = holds ? known : this.#sectionStanding(section, active);
        this.sections.set(section.id, home);
        for (const page of home.pages) this.pages.set(page.entry.id, page);
      }
    }
  }

  selects(notebook: Address): boolean {
    return isSelected(this.selection, notebook);
  }

  /** Undefined after a change that bears on every section. */
  #idsChangedSince(former: Survey): Set<string> | undefined {
    if (former.state !== this.state || !isDeepStrictEqual(former.selection, this.selection)) return undefined;
    const changed = this.state.changedSince(former.#revision);
    if (changed.some(({ kind }) => kind === 'tree' || kind === 'progress')) return undefined;
    return new Set(changed.map(({ id }) => id));
  }

  #sectionStanding(section: ContainerOf<'section'>, active: boolean): SectionStanding {
    const stamp = stampOf(section);
    const manifest = this.state.manifestOf(section);
    const { listing } = manifest;
    const outdated = listing === null || (active && listing.stamp !== stamp);
    const need = needOf(outdated ? AT_ONCE : recheckOf(listing, active), manifest, stamp);
    if (active && manifest.pages.some(({ absence }) => absence === 'exists')) need.doubtFrom = AT_ONCE;

    const home: SectionStanding = { ...need, section, stamp, active, manifest, pages: [] };
    // What its owner has put behind a password is not shown from a copy made before.
    if (!manifest.setback?.encrypted)
      home.pages = manifest.pages.map((entry) => this.#pageStanding(entry, home));
    return home;
  }

  #pageStanding(entry: Entry, home: SectionStanding): PageStanding {
    const record = this.state.get('page', entry.id);
    // A copy counts only if it is what this instance has indexed.
    const copy =
      record?.copy && record.copy.hash === this.state.get('content', entry.id) ? record.copy : null;
    const marks = record?.marks ?? [];
    const stamp = stampOf(entry);

    const outdated =
      copy === null ||
      copy.stamp !== stamp ||
      entry.absence === 'unchecked' ||
      (copy.sectionStamp < home.manifest.unexplainedStamp && copy.sectionStamp !== home.stamp);
    const confirmed = !outdated && marks.length === 0 && home.stamp !== 0 && copy.sectionStamp === home.stamp;
    const merelyUnconfirmed =
      !outdated && home.active && copy.sectionStamp !== home.stamp && this.state.progress.stampsUnreliable;
    const staleAt = outdated || merelyUnconfirmed ? AT_ONCE : recheckOf(copy, home.active);

    return {
      ...needOf(staleAt, { marks, setback: record?.setback ?? null }, stamp),
      entry,
      home,
      copy,
      confirmed,
      merelyUnconfirmed,
      searchable: copy !== null && marks.every((mark) => mark.readSince),
      modifiedAt: copy?.stamp === stamp ? Math.max(stamp, copy.changedAt) : stamp,
    };
  }
}

const isTouched = ({ section, manifest }: SectionStanding, changedIds: Set<string>): boolean =>
  changedIds.has(section.id) || manifest.pages.some(({ id }) => changedIds.has(id));

const recheckOf = ({ recheckAt }: { recheckAt: number | null }, active: boolean): number =>
  active ? (recheckAt ?? NEVER) : NEVER;

/** What is marked is read at once, in case the write shows already, and again when the write has surely ended. */
function needOf(staleAt: number, { marks, setback }: Pick<Need, 'marks' | 'setback'>, stamp: number): Need {
  if (setback)
    return { doubtFrom: AT_ONCE, tryAt: setback.stamp === stamp ? setback.retryAt : AT_ONCE, marks, setback };
  const tryAt = Math.min(staleAt, ...marks.map((mark) => (mark.readSince ? mark.settlesAt : AT_ONCE)));
  return { doubtFrom: marks.length > 0 ? AT_ONCE : staleAt, tryAt, marks, setback };
}
