import type { Failure } from '../core/failure.ts';
import { bestEffort } from '../core/log.ts';
import type { Container, Directory } from '../model/directory.ts';
import type { Address, PageContent, Root, Section } from '../model/model.ts';
import type { LocatedPage } from '../model/places.ts';
import { basisOf, freshnessOfAnswer, type ViewState } from './answer-freshness.ts';
import { fileGaps, type Depth, type SearchScope } from './coverage.ts';
import type { Dependencies } from './dependencies.ts';
import { withNotes, type Freshness } from './freshness.ts';
import { withStoredFileReading } from './ingest/file-reading.ts';
import { ingest, startRead } from './ingest/ingest.ts';
import type { Observation, ReadStart } from './ingest/observation.ts';
import { PageIds } from './page-ids.ts';
import { progressOf, type Progress } from './progress.ts';
import { PageResources } from './resources.ts';
import { searchScopeOf } from './search-scope.ts';
import { isActive } from './selection.ts';
import { isEncrypted, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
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

/** The mirror as one tool call sees it. Nothing that goes wrong with the mirror fails the call. */
export class MirrorView {
  /** Why the mirror lacks something that is stored or that we wrote. It then calls nothing current, and ingests nothing. */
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

  get ids(): PageIds {
    return new PageIds(this.#status, this.#mirror.workers);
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
    return status && this.#status.locate(status);
  }

  pagesWithLinkGuid(guid: string): LocatedPage[] {
    const pages = this.#status.pages.values().filter(({ entry }) => entry.linkGuid === guid);
    return pages.map((page) => this.#status.locate(page)).toArray();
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
    const basis = { roots: [root], containers: container ? [container] : [] };
    return this.#withFileProblems(freshnessOfAnswer(this.#state, basis), [], !container);
  }

  listing(sectionId: string): StoredListing | undefined {
    const status = this.#status.sections.get(sectionId);
    if (!status?.manifest.listing || isEncrypted(status)) return undefined;
    const { manifest, pages } = status;
    const unchecked = pages.filter(({ entry }) => entry.absence === 'unchecked');
    const isStale = status.staleAt <= this.#check.asOf || unchecked.length > 0 || this.impairment;
    const basis = { ...basisOf(status), staleSections: isStale ? [status] : [] };
    return {
      freshness: this.#withFileProblems(freshnessOfAnswer(this.#state, basis), [status], false),
      readAt: status.manifest.listing.at,
      stamp: isStale || !status.active ? null : status.stamp,
      pages: pages.map((page) => this.#status.locate(page)),
      leftOut: pages.filter(({ entry }) => entry.absence).length,
      unchecked: unchecked.map((page) => this.#status.locate(page)),
      isOverridden: (id) => id in manifest.tombstones || this.#status.find(id)?.entry.ownWrite !== undefined,
    };
  }

  /** The page's copy, unless it has none or a write of ours has replaced it. `isStale` is about this page alone. */
  copy(id: string): (Stored & { isStale: boolean; read(): Promise<PageContent | undefined> }) | undefined {
    const page = this.#status.find(id);
    if (!page?.copy || !page.searchable || this.impairment) return undefined;
    const { parent } = page;
    const isConfirmed = page.state === 'current' && parent.state !== 'failing';
    const isStale = page.staleAt <= this.#check.asOf || (parent.active && !isConfirmed);
    return {
      freshness: freshnessOfAnswer(this.#state, { ...basisOf(parent), stalePages: isStale ? [page] : [] }),
      isStale,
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

  /** Why a section on a disk could not be read. */
  problemWith(sectionId: string): string | undefined {
    const status = this.#status.sections.get(sectionId);
    return status?.state === 'failing' ? status.manifest.file?.problems[0] : undefined;
  }

  /** Whether any section in `within` has been listed, or may turn out to have been. */
  holdsAny(within: Container | Root | undefined): boolean {
    return this.#sectionIdsIn(within).some((id) => this.#status.sections.get(id)?.manifest.listing);
  }

  /** Where section files can be had, gives a query something to answer from before any sync has. */
  async readNewestFiles(within: Container | Root | undefined): Promise<void> {
    if (this.impairment) return;
    await bestEffort(this.#refresher.readNewestFiles(new Set(this.#sectionIdsIn(within))), this.#mirror.log);
    this.#update([...this.#check.roots]);
  }

  /** `answer` must not wait, so that it sees the index and the pages as of one moment. */
  query<T>(
    within: Container | Root | undefined,
    depth: Depth,
    answer: (scope: SearchScope & { gaps: string[] }) => T,
  ): Promise<T> {
    const { replica } = this.#mirror;
    let attempts = 0;
    return replica.withRepair(async () => {
      if (attempts++ > 0) await replica.catchUp();
      return answer(searchScopeOf(this.#state, replica, within, depth));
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

  async progress(): Promise<Progress> {
    return progressOf(
      this.#mirror,
      this.#state,
      await this.query(undefined, 'attachments', (scope) => scope),
    );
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

  get #state(): ViewState {
    return { status: this.#status, check: this.#check, impairment: this.impairment, isOnDisk: this.isOnDisk };
  }

  #withFileProblems(freshness: Freshness, sections: SectionStatus[], isEverything: boolean): Freshness {
    return this.isOnDisk
      ? withNotes(freshness, ...fileGaps(this.#status, sections, isEverything))
      : freshness;
  }

  #sectionIdsIn(within: Container | Root | undefined): IteratorObject<string> {
    const sections = typeof within === 'object' ? this.directory.sectionsIn(within) : this.directory.sections;
    return sections
      .values()
      .filter(({ root }) => typeof within !== 'string' || root === within)
      .map(({ id }) => id);
  }
}
