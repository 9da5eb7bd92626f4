import type { Config } from '../config.ts';
import type { Environment } from '../config/settings.ts';
import type { Clock } from '../core/clock.ts';
import { isFailure, ignoreFailure, type Failure } from '../core/failure.ts';
import { silentLog } from '../core/log.ts';
import { version } from '../core/version.ts';
import type { Tree } from '../model/model.ts';
import { OneNoteReader } from '../graph/onenote/reader.ts';
import { SignIn } from '../microsoft/sign-in.ts';
import { Workers } from '../workers/workers.ts';
import { factsFrom, type Verdicts } from './claims.ts';
import { redact } from './redact.ts';
import { contentFacts } from './facts/contents.ts';
import { listingFacts } from './facts/listings.ts';
import { sectionFileFacts } from './facts/section-files.ts';
import { sharePointFacts } from './facts/sharepoint.ts';
import { treeFacts } from './facts/tree.ts';
import {
  checkScopes,
  checkSettings,
  checkStore,
  openExistingStore,
  renewSignIn,
  warningsAbout,
} from './installation.ts';
import { checkLocalFiles } from './local-files.ts';
import { checkIds, type Check, type Report } from './report.ts';
import { listSections, readPages, type Reading } from './samples.ts';
import { attempt } from './verdicts.ts';
import { WatchedGate } from './watched-gate.ts';

/** The most requests spent on the tree. One nested group shows as much as all of them would. */
const TREE_REQUESTS = 3;
const LISTING_REQUESTS = 5;

const log = silentLog();

/** Only reads OneNote. All that it stores is what any call does: the count of requests, and a renewed token. */
export async function examine(env: Environment, clock: Clock): Promise<Report> {
  const examination = new Examination(clock);
  await examination.run(env);
  return { ...examination.report, warnings: warningsAbout(env) };
}

class Examination {
  readonly #clock: Clock;
  readonly #checks = new Map<Check['id'], Check>();
  readonly #verdicts: Verdicts = {};
  #config: Config | undefined;
  #gate: WatchedGate | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get report(): Omit<Report, 'warnings'> {
    const isOnDisk = this.#config?.mirror.paths !== undefined;
    const checks = (isOnDisk ? (['settings', 'files'] as const) : checkIds).map(
      (id): Check =>
        this.#checks.get(id) ?? { id, status: 'skipped', detail: 'A check failed first.', fix: null },
    );
    return {
      ok: checks.every(({ status }) => status !== 'failed'),
      version,
      node: process.versions.node,
      platform: `${process.platform}-${process.arch}`,
      checks,
      facts: isOnDisk ? [] : factsFrom(this.#verdicts),
      oneNoteRequests: this.#gate?.sent ?? 0,
    };
  }

  async run(env: Environment): Promise<void> {
    const clock = this.#clock;
    await using opened = new AsyncDisposableStack();

    const config = await this.#check('settings', async () => ['Each one is valid.', checkSettings(env)]);
    if (!config) return;
    this.#config = config;
    const { paths } = config.mirror;
    if (paths) return this.#check('files', async () => [await checkLocalFiles(paths)]);

    const store = await this.#check('store', async () => {
      const existing = opened.adopt(await openExistingStore(config, clock), (open) => open.close());
      return [await checkStore(existing, config), existing];
    });
    if (!store) return;

    const signIn = await this.#check('sign-in', async () => {
      const renewed = await renewSignIn(config, { store, clock, log });
      const kind = renewed.account.personal ? 'personal' : 'work or school';
      return [`Microsoft renews the sign-in of a ${kind} account.`, renewed];
    });
    if (!signIn) return;
    await this.#check('scopes', async () => [checkScopes(signIn, config.readOnly)]);

    const tokens = new SignIn({ ...config, store, clock, log });
    const gate = new WatchedGate({ ...config.graph, tokens, store, clock, log });
    this.#gate = opened.adopt(gate, () => gate.close());
    await this.#examineOneNote(gate, config);
    this.#addVerdicts(await sharePointFacts({ gate, tokens, clock }));
  }

  async #examineOneNote(gate: WatchedGate, { mirror }: Config): Promise<void> {
    const reader = new OneNoteReader(gate);
    const treeReadAt = this.#clock.now();
    const wholeTree = await this.#check('notebooks', async () => {
      const tree = await gate.spending(TREE_REQUESTS, () => reader.tree('me'));
      const more = tree.unreadIds.length > 0 ? ' or more' : '';
      return [`Notebooks: ${tree.notebooks.length}. Sections: ${tree.sections.length}${more}.`, tree];
    });
    const skew = gate.graphNow() - this.#clock.now();
    this.#addVerdicts(await treeFacts(gate, this.#clock));
    const tree =
      wholeTree ??
      (this.#verdicts['tree-expand']?.status === 'refuted' &&
        (await gate.spending(TREE_REQUESTS, () => ignoreFailure(oneNotebook(reader)))));
    if (!tree) return;

    const listings = await gate.spending(LISTING_REQUESTS, () => listSections(reader, tree));
    const readings = await readPages(reader, listings.found);
    await this.#checkPage(readings.found, [
      ...readings.failures,
      ...(listings.found.length === 0 ? listings.failures : []),
    ]);
    this.#addVerdicts(await contentFacts(reader, readings));
    this.#addVerdicts(await listingFacts(gate, listings, treeReadAt + skew));
    const samples = { tree, listings: listings.found, readings: readings.found };
    this.#addVerdicts(await sectionFileFacts(gate.drive, mirror, samples));
  }

  async #checkPage(readings: Reading[], [obstacle]: Failure[]): Promise<void> {
    if (readings.length === 0 && !obstacle) {
      const detail = 'No page was found. Create one in OneNote, and run doctor again.';
      this.#checks.set('page', { id: 'page', status: 'skipped', detail, fix: null });
      return;
    }
    await this.#check('page', async () => {
      if (obstacle && readings.length === 0) throw obstacle;
      const inkml = readings.find(({ hasInk }) => hasInk)?.content.inkml;
      if (!inkml) return ['A page was read and turned into Markdown.'];
      const workers = new Workers(this.#clock);
      await workers.drawInk(inkml, 1).finally(() => workers.close());
      return ['A page was read and turned into Markdown, and its handwriting drawn.'];
    });
  }

  /** Records how `work` went, and passes on what it found unless it failed. */
  async #check<T>(id: Check['id'], work: () => Promise<[detail: string, found?: T]>): Promise<T | undefined> {
    const outcome = await attempt(work());
    if (isFailure(outcome)) {
      const detail = redact(outcome, this.#config);
      this.#checks.set(id, { id, status: 'failed', detail, fix: outcome.next });
      return undefined;
    }
    const [detail, found] = outcome;
    this.#checks.set(id, { id, status: 'passed', detail, fix: null });
    return found;
  }

  #addVerdicts(verdicts: Verdicts): void {
    Object.assign(this.#verdicts, verdicts);
  }
}

/** By plain lists, so that pages can be examined although `$expand` fails. */
async function oneNotebook(reader: OneNoteReader): Promise<Tree | undefined> {
  const notebooks = await reader.notebooks('me');
  const notebook = notebooks.find(({ isDefault }) => isDefault) ?? notebooks[0];
  return notebook && reader.notebookTree(notebook);
}
