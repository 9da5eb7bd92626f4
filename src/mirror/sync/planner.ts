import type { Root } from '../../model/model.ts';
import { due, type Dependencies } from '../dependencies.ts';
import { attachmentTasks } from '../status/attachments.ts';
import { backlogOf, type Backlog } from '../status/backlog.ts';
import { diskTasks, downloadTasks, proofTasks } from '../status/file-plan.ts';
import { wasReadEarly } from '../status/file-currency.ts';
import { spareTasks, sweepTasks, type Task } from '../status/plan.ts';
import type { Run } from './run.ts';

/** Work that is not due is done only while background work would keep this part of the hourly limit. */
const RESERVE = 1 / 4;
/** The first few files are read apart, so that the rule for page ids is settled before most pages are shown. */
const FILES_BEFORE_PROOF = 4;
/** A refresh reads this many sections through the API although their files would do. More than that is a fill. */
const MOST_FILES_PASSED_OVER = 3;

const sectionIdOf = (task: Task): string =>
  (task.kind === 'page' ? task.status.parent : task.status).section.id;

/** Chooses the feed for each piece of work, and the order between feeds. */
export class Planner {
  readonly #mirror: Dependencies;
  readonly #fileRoots: ReadonlySet<Root>;

  private constructor(mirror: Dependencies, fileRoots: ReadonlySet<Root>) {
    this.#mirror = mirror;
    this.#fileRoots = fileRoots;
  }

  static async for(mirror: Dependencies): Promise<Planner> {
    const { files, replica } = mirror;
    return new Planner(
      mirror,
      files?.kind === 'drive' ? await files.reachable(replica.status.roots) : new Set(),
    );
  }

  /** Section files would help, but the sign-in has no scope for them. */
  get lacksFileScope(): boolean {
    return this.#mirror.files?.kind === 'drive' && !this.#fileRoots.has('me');
  }

  backlog(now = this.#mirror.clock.now()): Backlog {
    const byFile =
      this.#mirror.files?.kind === 'disk' ? diskTasks(due(this.#mirror, now)) : this.#downloads('listings');
    return backlogOf(this.#mirror.replica.status, now, new Set(byFile.map(sectionIdOf)));
  }

  /** Many sections are waiting for their first download. */
  get isFillingFromFiles(): boolean {
    return this.#firstDownloads().length > MOST_FILES_PASSED_OVER;
  }

  /** A refresh downloads nothing, and does not spend its requests on a fill that files are about to do. */
  forRefresh(): Task[] {
    if (this.#mirror.files?.kind === 'disk') return diskTasks(due(this.#mirror));
    return this.#dueBeside(this.isFillingFromFiles ? this.#firstDownloads() : []);
  }

  /** The first downloads of the newest of `sectionIds`. */
  newestFiles(sectionIds: ReadonlySet<string>, count: number): Task[] {
    const wanted = this.#firstDownloads().filter(({ id }) => sectionIds.has(id));
    return wanted.toSorted((a, b) => b.time - a.time).slice(0, count);
  }

  attachmentsOnDisk(): Task[] {
    const { replica, clock } = this.#mirror;
    return attachmentTasks(replica, clock.now(), 0, () => false);
  }

  /** The first kind of work of which any is left. */
  async forSync(run: Run): Promise<Task[]> {
    const { replica, files, clock } = this.#mirror;
    if (files?.kind === 'disk') {
      const sections = diskTasks(due(this.#mirror)).filter((task) => run.canTry(task));
      return sections.length > 0 ? sections : this.attachmentsOnDisk();
    }
    const downloads = this.#downloads('listings');
    const viaApi = this.#dueBeside(downloads);
    const isUnproven = this.#fileRoots.values().some((root) => !replica.state.get('idRule', root));
    const newestFirst = downloads.toSorted((a, b) => b.time - a.time);
    const kinds: (() => Task[] | Promise<Task[]>)[] = [
      () => (this.#fileRoots.size > 0 ? proofTasks(replica.status) : []),
      // A listing may show that so many pages are due that the file is cheaper.
      () =>
        downloads.length > 0
          ? viaApi.filter(({ kind, tier }) => kind === 'section' && tier === 'recent')
          : [],
      () => (isUnproven ? newestFirst.slice(0, FILES_BEFORE_PROOF) : downloads),
      () => viaApi,
      () => this.#downloads('spare'),
      async () =>
        attachmentTasks(
          replica,
          clock.now(),
          await this.#spareRequests(run),
          await this.#mirror.resources.listed(),
        ),
      async () =>
        spareTasks(replica.status, clock.now())
          .filter((task) => !this.#isConfirmedByFile(task))
          .slice(0, await this.#spareRequests(run)),
      () => sweepTasks(replica.status, clock.now()),
    ];
    for (const kind of kinds) {
      const tasks = (await kind()).filter((task) => run.canTry(task));
      if (tasks.length > 0) return tasks;
    }
    return [];
  }

  #firstDownloads(): Task[] {
    return this.#downloads('listings').filter((task) => task.kind === 'file' && !task.status.manifest.file);
  }

  #downloads(tier: Task['tier']): Task[] {
    const { replica, clock } = this.#mirror;
    return downloadTasks(replica, this.#fileRoots, clock.now()).filter((task) => task.tier === tier);
  }

  #dueBeside(downloads: Task[]): Task[] {
    const left = new Set(downloads.map(sectionIdOf));
    return [...due(this.#mirror)].filter((task) => !left.has(sectionIdOf(task)));
  }

  /** The next daily download will confirm the page, unless one has been made in good time and could not. */
  #isConfirmedByFile(task: Task): boolean {
    if (task.kind !== 'page') return false;
    const { section, manifest, stamp } = task.status.parent;
    return (
      this.#fileRoots.has(section.root) &&
      manifest.file?.attempts === 0 &&
      (manifest.file.sectionStamp !== stamp || wasReadEarly(manifest, stamp))
    );
  }

  async #spareRequests({ oneNote }: Run): Promise<number> {
    if (oneNote.stoppedBy) return 0;
    const { perHour, backgroundLeft } = await this.#mirror.gate.quota();
    return Math.max(0, Math.floor(backgroundLeft - perHour * RESERVE));
  }
}
