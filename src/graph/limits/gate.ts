import { Failure } from '../../core/failure.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import type { RequestBudget } from './request-budget.ts';
import { BaseUrl } from '../base-url.ts';
import { SectionDrive } from '../drive/section-drive.ts';
import { GraphFailure, tryAgainAt } from '../failure.ts';
import { QueryFallbacks } from '../onenote/query-fallbacks.ts';
import { GraphTime } from '../graph-time.ts';
import { isThrottling, oneNoteFailure } from '../onenote/errors.ts';
import { Quota, type QuotaOptions, type QuotaStatus, type Refusal } from './quota.ts';
import { errorOf, retryAfter } from '../replies.ts';
import { canWait, withRetries } from '../retry.ts';
import { SharePointClient } from '../sharepoint/client.ts';
import { Slots, type Lane } from './slots.ts';
import { exchange, type Outgoing, type Reply } from '../transport.ts';

interface GateOptions extends QuotaOptions {
  baseUrl: string;
  tokens: Tokens;
}

export interface GateRequest extends Omit<Outgoing, 'url' | 'cancelled'> {
  path: string;
  beta?: boolean;
}

/** Every OneNote request passes here, and is sent only if Microsoft's limits have room for it. */
export class Gate {
  readonly base: BaseUrl;
  /** SharePoint and OneDrive, which also resolve OneNote's sharing links, at no OneNote request. */
  readonly files: SharePointClient;
  /** The sections' own files. */
  readonly drive: SectionDrive;
  readonly forms: QueryFallbacks;
  readonly #options: GateOptions;
  readonly #quota: Quota;
  readonly #slots: Slots;
  readonly #time: GraphTime;

  constructor(options: GateOptions) {
    this.base = new BaseUrl(options.baseUrl);
    this.files = new SharePointClient(options);
    this.drive = new SectionDrive(options, this.files.limits);
    this.forms = new QueryFallbacks(options);
    this.#options = options;
    this.#quota = new Quota(options);
    this.#slots = new Slots(options.clock, () => this.#quota.slots);
    this.#time = new GraphTime(options.clock, options.log);
  }

  /** Resolves to a 2xx reply. With a budget the request is background work, which yields to tool calls. */
  async send({ path, beta, ...rest }: GateRequest, budget?: RequestBudget): Promise<Reply> {
    const request = { ...rest, url: this.base.resolve(path, { beta }), cancelled: budget?.cancelled };
    const write = request.kind === 'write';
    return withRetries({ ...this.#options, service: 'onenote', write }, (token) =>
      this.#admit(budget, () => this.#exchange(request, token)),
    );
  }

  /** Costs one read of the store. */
  quota(): Promise<QuotaStatus> {
    return this.#quota.status();
  }

  /** Graph's time by our best estimate, for comparing with its stamps. */
  graphNow(): number {
    return this.#time.now();
  }

  /** Gives back the requests that were reserved and not used. */
  close(): Promise<void> {
    return this.#quota.close();
  }

  async #admit(budget: RequestBudget | undefined, send: () => Promise<Reply>): Promise<Reply> {
    const { clock } = this.#options;
    const lane = budget ? 'background' : 'tool';
    for (;;) {
      const outcome = await this.#slots.run(lane, async () => {
        if (budget?.take() === false) throw allowanceSpent();
        const turn = await this.#quota.take(lane, this.#slots.held);
        if ('end' in turn) return send().finally(turn.end);
        budget?.giveBack();
        return turn;
      });
      if ('status' in outcome) return outcome;
      if (outcome.limit === 'slots') continue;
      const wait = outcome.until - clock.now();
      if (outcome.limit !== 'minute' || !canWait(clock, wait)) throw this.#refused(outcome, lane);
      await clock.sleep(wait, budget?.cancelled).catch(() => {
        throw allowanceSpent();
      });
    }
  }

  async #exchange(request: Outgoing, token: string): Promise<Reply> {
    const { clock, log } = this.#options;
    const sentAt = clock.now();
    const reply = await exchange(request, { service: 'OneNote', clock, token }).catch((error: unknown) => {
      throw request.cancelled?.aborted ? allowanceSpent() : error;
    });
    this.#time.observe(reply.headers.get('date'), sentAt);
    if (reply.ok) return reply;
    const { status } = reply;
    const graphCode = errorOf(reply).code;
    const retryAt = retryAfter(reply, clock.now());
    const write = request.kind === 'write';
    // A write that gets a 5xx may have been applied, even if its code speaks of throttling.
    if (!isThrottling(status, graphCode) || (write && status >= 500)) {
      throw oneNoteFailure({ status, graphCode, retryAt }, write);
    }
    // The slot is still held, so no waiting request goes out before the cool-down stands.
    const until = await this.#quota.coolDown(retryAt);
    log.warn({ event: 'graph-throttled', service: 'onenote', graphCode, waitMs: until - clock.now() });
    throw this.#refused({ limit: 'cool-down', until }, 'tool', { status, graphCode });
  }

  #refused({ limit, until }: Refusal, lane: Lane, reply?: { status: number; graphCode?: string }): Failure {
    const { clock, perHour, perMinute } = this.#options;
    const next = tryAgainAt(until, clock.now());
    const details = { ...reply, retryAt: until };
    if (limit === 'hour' && lane === 'background') {
      const what = "The rest of this hour's OneNote requests is kept for tool calls.";
      return new GraphFailure(['budget_spent', what, next], details);
    }
    const used = limit === 'hour' ? `${perHour} requests an hour` : `${perMinute} requests a minute`;
    const what =
      limit === 'cool-down'
        ? 'OneNote is throttling this account, and more requests would prolong that.'
        : `OneNote's limit of ${used} is reached.`;
    return new GraphFailure(['throttled', what, next], details);
  }
}

const allowanceSpent = (): Failure =>
  new Failure('budget_spent', 'This run has used its OneNote requests.', 'The next run continues from here.');
