import type { Failure } from '../core/failure.ts';
import { bestEffort } from '../core/log.ts';
import { joinNotes } from '../core/notes.ts';
import type { Container, Directory } from '../model/directory.ts';
import type { Address, PageContent, Root, Section } from '../model/model.ts';
import { locate, placeIn, type LocatedPage } from '../model/places.ts';
import {
  attachmentGaps,
  measureCoverage,
  nameSections,
  type Coverage,
  type Depth,
  type SearchScope,
} from './coverage.ts';
import type { Dependencies } from './dependencies.ts';
import { freshnessOf, withNotes, type Freshness } from './freshness.ts';
import { withStoredFileReading } from './ingest/file-reading.ts';
import { ingest, startRead } from './ingest/ingest.ts';
import type { Observation, ReadStart } from './ingest/observation.ts';
import { PageResources } from './resources.ts';
import { isActive } from './selection.ts';
import { unreadAttachments } from './status/attachments.ts';
import { backlogOf, type Backlog } from './status/backlog.ts';
import { isEncrypted, type PageStatus, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
import { hasSilentEdits } from './status/timing.ts';
import { Planner } from './sync/planner.ts';
import type { Check, Refresher } from './sync/refresh.ts';

/** Something that the mirror holds. It answers by itself unless its `source` is `mirror`. */
export interface Stored {
  freshness: Freshness;
  readAt: number;
}

export interface StoredListing extends Stored {
  pages: LocatedPage[];
  /** The section's stamp that it is known to be right for; null if it is in doubt whatever the stamp. */
  stamp: number | null;
  /** Pages that the latest listing left out, and those of them that nobody has asked OneNote about since. */
  leftOut: number;
  unchecked: LocatedPage[];
  /** Whether we have just created, renamed or deleted the page, so that Graph's listings may be wrong about it. */
  isOverridden(pageId: string): boolean;
}

/** The parts of the mirror that an answer is made from. */
interface Basis {
  roots: Root[];
  containers: Container[];
  sections?: SectionStatus[];
  staleSections?: SectionStatus[];
  stalePages?: PageStatus[];
}

/** The mirror as one tool call sees it. Nothing that goes wrong with the mirror fails the call. */
export class MirrorView {
  /** Why the mirror lacks something that is stored or that we wrote. It then vouches for nothing and takes nothing in. */
  readonly impairment: Failure | undefined;
  readonly #mirror: Dependencies;
  readonly #refresher: Refresher;
  readonly #resources = new Map<string, PageResources>();
  #status!: SyncStatus;
  #check!: Check;

  constructor(mirror: Dependencies, refresher: Refresher, impairment?: Failure) {
    this.impairment = impairment;
    this.#mirror = mirror;
    this.#refresher = refresher;
    this.#update([]);
  }

  /** Everything under the selected roots, selected or not. */
  get directory(): Directory {
    return this.#status.directory;
  }

  /** Whether it holds files from a disk, and there is no OneNote to ask. */
  get isOnDisk(): boolean {
    return this.#mirror.files?.kind === 'disk';
  }

  followsRoot(root: Root): boolean {
    return this.#status.roots.includes(root);
  }

  hasTree(root: Root): boolean {
    return this.followsRoot(root) && this.#status.state.get('tree', root) !== undefined;
  }

  isChecked(root: Root): boolean {
    return this.#check.roots.has(root);
  }

  checkedAt(root: Root): number | undefined {
    return this.#status.state.get('check', root)?.at ?? undefined;
  }

  selects(notebook: Address): boolean {
    return this.#status.selects(notebook);
  }

  isActive(notebook: Address): boolean {
    return isActive(this.#status.selection, notebook);
  }

  /** A selected section, with the stamp that the mirror knows. */
  section(id: string): Section | undefined {
    return this.#status.sections.get(id)?.section;
  }

  page(id: string): LocatedPage | undefined {
    const status = this.#status.find(id);
    return status && this.#locate(status);
  }

  pagesWithLinkGuid(guid: string): LocatedPage[] {
    const pages = this.#status.pages.values().filter(({ entry }) => entry.linkGuid === guid);
    return pages.map((page) => this.#locate(page)).toArray();
  }

  /** Differs once the mirror has any news of the page: an edit, a write of ours, its deletion. */
  pageVersion(id: string): string {
    const page = this.#status.find(id);
    return JSON.stringify([
      page?.copy?.hash,
      page?.entry.title,
      page?.state === 'unconfirmed' ? 'current' : page?.state,
    ]);
  }

  treeFreshness(root: Root, container?: Container): Freshness {
    return this.#freshnessOf({ roots: [root], containers: container ? [container] : [] });
  }

  listing(sectionId: string): StoredListing | undefined {
    const status = this.#status.sections.get(sectionId);
    if (!status?.manifest.listing || isEncrypted(status)) return undefined;
    const { manifest, pages } = status;
    const unchecked = pages.filter(({ entry }) => entry.absence === 'unchecked');
    const isStale = status.staleAt <= this.#check.asOf || unchecked.length > 0 || this.impairment;
    return {
      freshness: this.#freshnessOf({ ...this.#basisOf(status), staleSections: isStale ? [status] : [] }),
      readAt: status.manifest.listing.at,
      stamp: isStale || !status.active ? null : status.stamp,
      pages: pages.map((page) => this.#locate(page)),
      leftOut: pages.filter(({ entry }) => entry.absence).length,
      unchecked: unchecked.map((page) => this.#locate(page)),
      isOverridden: (id) => id in manifest.tombstones || this.#status.find(id)?.entry.ownWrite !== undefined,
    };
  }

  /** The page's copy, unless it has none or a write of ours has replaced it. */
  copy(id: string): (Stored & { read(): Promise<PageContent | undefined> }) | undefined {
    const page = this.#status.find(id);
    if (!page?.copy || !page.searchable || this.impairment) return undefined;
    const { parent } = page;
    const isConfirmed = page.state === 'current' && parent.state !== 'failing';
    const isStale = page.staleAt <= this.#check.asOf || (parent.active && !isConfirmed);
    return {
      freshness: this.#freshnessOf({ ...this.#basisOf(parent), stalePages: isStale ? [page] : [] }),
      readAt: page.copy.fetchedAt,
      read: () => bestEffort(this.#mirror.replica.readContent(page.entry.id), this.#mirror.log),
    };
  }

  /** A picture or file from the cache or the section's file, or else from `fetch`. */
  resource(
    { section, page }: LocatedPage,
    id: string,
    fetch: () => Promise<Uint8Array>,
  ): Promise<Uint8Array> {
    const resources =
      this.#resources.get(page.id) ?? new PageResources(this.#mirror, section, this.#status.find(page.id));
    this.#resources.set(page.id, resources);
    return resources.get(id, fetch);
  }

  /** Content that was just read live, with what only the page's section file has. */
  async withFileReading(id: string, content: PageContent): Promise<PageContent> {
    const key = this.impairment ? undefined : this.#status.find(id)?.entry.id;
    return (
      (key && (await bestEffort(withStoredFileReading(this.#mirror, key, content), this.#mirror.log))) ||
      content
    );
  }

  /** Only its section's file has shown the page, so its id in Graph is unknown, or at best derived. */
  isUnlisted(id: string): boolean {
    return this.#status.find(id)?.entry.graphId === null;
  }

  /** Why a section on a disk could not be read. */
  problemWith(sectionId: string): string | undefined {
    const status = this.#status.sections.get(sectionId);
    return status?.state === 'failing' ? status.manifest.file?.problems[0] : undefined;
  }

  /** Whether any section in `within` has been listed, or may turn out to have been. */
  holdsAny(within: Container | Root | undefined): boolean {
    const sections = typeof within === 'object' ? this.directory.sectionsIn(within) : this.directory.sections;
    return sections.some(
      ({ id, root }) =>
        (typeof within !== 'string' || root === within) && this.#status.sections.get(id)?.manifest.listing,
    );
  }

  /** `answer` must not wait, so that it sees the index and the pages as of one moment. */
  query<T>(
    within: Container | Root | undefined,
    depth: Depth,
    answer: (scope: SearchScope) => T,
  ): Promise<T> {
    const { replica } = this.#mirror;
    let attempts = 0;
    return replica.withRepair(async () => {
      if (attempts++ > 0) await replica.catchUp();
      return answer(this.#scope(within, depth));
    });
  }

  /** The indexed text of those pages that have been read, by the ids given. */
  typedTexts(ids: string[]): Promise<Map<string, string>> {
    return this.query(undefined, 'listings', ({ index }) => {
      const pages = ids.map((id) => [id, this.#status.find(id)] as const);
      return new Map(
        pages.flatMap(([id, page]) => (page?.searchable ? [[id, index.textOf(page.entry.id, 'text')]] : [])),
      );
    });
  }

  /** How far the mirror is, for a person. */
  async progress(): Promise<{
    backlog: Backlog;
    lacksFileScope: boolean;
    coverage: Coverage;
    note: string | null;
  }> {
    const { gaps, coverage } = await this.query(
      undefined,
      'attachments',
      (scope) => scope as SearchScope & { gaps: string[] },
    );
    const note = joinNotes(
      this.impairment?.message,
      ...gaps,
      this.#aboutSilentEdits([...this.#status.sections.values()]),
    );
    const planner = await Planner.for(this.#mirror);
    return {
      backlog: planner.backlog(this.#check.asOf),
      lacksFileScope: planner.lacksFileScope,
      coverage,
      note,
    };
  }

  /** With `isForced`, a refresh that still holds does not count. */
  async refresh(isForced = false): Promise<void> {
    if (this.impairment) return;
    const check = isForced ? { ...this.#check, roots: new Set<Root>() } : this.#check;
    this.#update([...check.roots, ...(await this.#refresher.refresh(check))]);
  }

  /** Call it just before the request whose answer is to be ingested. */
  startRead(): ReadStart {
    return startRead(this.#mirror);
  }

  /** Takes in a live read, and sees the result. Resolves to whether anything was stored. */
  async ingest(seen: Observation): Promise<boolean> {
    const changes = this.impairment
      ? undefined
      : await bestEffort(ingest(this.#mirror, seen), this.#mirror.log);
    if (changes) this.#update([...this.#check.roots, ...(seen.kind === 'tree' ? [seen.root] : [])]);
    return Boolean(changes?.length);
  }

  #update(justRead: Root[]): void {
    this.#status = this.#mirror.replica.status;
    const check = this.#refresher.check(justRead);
    this.#check = this.impairment ? { ...check, roots: new Set() } : check;
  }

  #locate(page: PageStatus): LocatedPage {
    const id = this.#status.idOf(page);
    return locate(
      placeIn(this.directory, page.parent.section),
      id === page.entry.id ? page.entry : { ...page.entry, id },
      page.modifiedAt,
    );
  }

  #basisOf(status: SectionStatus): Basis {
    return { roots: [status.section.root], containers: [status.section], sections: [status] };
  }

  #scope(within: Container | Root | undefined, depth: Depth): SearchScope & { gaps: string[] } {
    const { index } = this.#mirror.replica;
    const { counts, gaps, ...basis } = measureCoverage(this.#status, within, depth, {
      ...this.#check,
      isOnDisk: this.isOnDisk,
    });
    const pages = within
      ? new Map(basis.sections.flatMap((section) => section.pages).map((page) => [page.entry.id, page]))
      : this.#status.pages;
    const untranscribedInkPages = [...index.unreadInk()].filter((id) => pages.has(id)).length;
    const unread = unreadAttachments(this.#mirror.replica).filter(({ pageId }) => pages.has(pageId));
    if (depth === 'attachments') gaps.push(...attachmentGaps(unread));
    const isFilling = gaps.length > 0 && !backlogOf(this.#status, this.#check.asOf).backfillComplete;
    return {
      index,
      pages,
      gaps,
      locate: (id) => this.#locate(pages.get(id) as PageStatus),
      coverage: {
        complete: gaps.length === 0 && !this.impairment,
        ...counts,
        untranscribedInkPages,
        attachmentsUnread: unread.length,
      },
      freshness: withNotes(
        this.#freshnessOf(basis, isFilling && 'get_status estimates when the mirror will be full.'),
        ...gaps,
        this.#aboutSilentEdits(basis.sections.filter(({ pagesUnconfirmed }) => pagesUnconfirmed > 0)),
      ),
    };
  }

  #freshnessOf(
    { roots, containers, sections = [], staleSections = [], stalePages = [] }: Basis,
    remark?: string | false,
  ): Freshness {
    const { asOf, isFinished } = this.#check;
    const frozen = sections.filter(({ active }) => !active);
    const isPartial = containers.some((container) => this.directory.isPartial(container));
    const isChecked =
      roots.every((root) => this.isChecked(root)) && !isPartial && (isFinished || sections.length === 0);
    const needsCheck = sections.length === 0 || frozen.length < sections.length || this.impairment;
    const listedAt = ({ manifest }: SectionStatus): number => manifest.listing?.at ?? asOf;

    const inDoubt = [
      ...staleSections.map((section) => (isEncrypted(section) ? asOf : listedAt(section))),
      ...stalePages.map(({ copy }) => copy?.fetchedAt ?? asOf),
      ...(needsCheck && !isChecked ? roots.map((root) => this.checkedAt(root) ?? asOf) : []),
    ];
    const partialTree =
      isPartial &&
      sections.length === 0 &&
      'Some section groups could not be read, so sections may be missing.';
    const cause = needsCheck && !isChecked && (partialTree || this.#whyUnchecked());
    return freshnessOf({ inDoubt, frozen: frozen.map(listedAt) }, cause, remark);
  }

  #whyUnchecked(): string {
    const { failure, isFinished } = this.#check;
    if (this.impairment) return `The mirror may lack pages and recent changes. ${this.impairment.message}`;
    if (failure) return `OneNote could not be checked, so this may be behind. ${failure.message}`;
    const cause = isFinished
      ? 'OneNote was not checked just now'
      : 'The mirror is still catching up with OneNote';
    return `${cause}, so this may be behind.`;
  }

  #aboutSilentEdits(sections: SectionStatus[]): string | false {
    const affected = sections.filter(({ manifest }) => hasSilentEdits(manifest, this.#check.asOf));
    return (
      affected.length > 0 &&
      `This week a page changed without its modified time in ${nameSections(this.#status, affected)}, so syncs check the unconfirmed pages there first.`
    );
  }
}
