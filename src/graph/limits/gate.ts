import type { Failure } from '../../core/failure.ts';
import { hasPriority } from '../../core/priority.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import { shareOf, type Lane } from './lanes.ts';
import { budgetSpent, type RequestBudget } from './request-budget.ts';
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
import { RequestQueue } from './request-queue.ts';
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
  readonly fallbacks: QueryFallbacks;
  readonly #options: GateOptions;
  readonly #quota: Quota;
  readonly #queue: RequestQueue;
  readonly #time: GraphTime;

  constructor(options: GateOptions) {
    this.base = new BaseUrl(options.baseUrl);
    this.files = new SharePointClient(options);
    this.drive = new SectionDrive(options, this.files.limits);
    this.fallbacks = new QueryFallbacks(options);
    this.#options = options;
    this.#queue = new RequestQueue(options.clock, () => this.#quota.capacity);
    this.#quota = new Quota(options, this.#queue);
    this.#time = new GraphTime(options.clock, options.log);
  }

  /** Resolves to a 2xx reply. With a `budget` the request is background work, which waits for tool calls. */
  async send({ path, beta, ...rest }: GateRequest, budget?: RequestBudget): Promise<Reply> {
    const request = { ...rest, url: this.base.resolve(path, { beta }), cancelled: budget?.cancelled };
    const write = request.kind === 'write';
    const lane = laneOf(write, budget);
    return withRetries({ ...this.#options, service: 'onenote', write }, (token) =>
      this.#admit(lane, budget, () => this.#exchange(request, token)),
    );
  }

  /** Costs one read of the store. */
  quota(): Promise<QuotaStatus> {
    return this.#quota.status();
  }

  /** How many requests a tool call could still make. Costs one read of the store. */
  room(): Promise<{ minute: number; hour: number }> {
    return this.#quota.room();
  }

  /** Graph's time by our best estimate, for comparing with its stamps. */
  graphNow(): number {
    return this.#time.now();
  }

  /** Gives back the requests that were reserved and not used. */
  close(): Promise<void> {
    return this.#quota.close();
  }

  async #admit(lane: Lane, budget: RequestBudget | undefined, send: () => Promise<Reply>): Promise<Reply> {
    const { clock } = this.#options;
    for (;;) {
      const outcome = await this.#queue.run(lane, budget?.cancelled, async () => {
        if (budget?.take() === false) throw budgetSpent();
        const decision = await this.#quota.take(lane);
        if ('end' in decision) return send().finally(decision.end);
        budget?.giveBack();
        return decision;
      });
      if ('status' in outcome) return outcome;
      if (outcome.limit === 'slots') continue;
      const wait = outcome.until - clock.now();
      if (outcome.limit !== 'minute' || !canWait(clock, wait)) throw this.#refused(outcome, lane);
      await clock.sleep(wait, budget?.cancelled).catch(() => {
        throw budgetSpent();
      });
    }
  }

  async #exchange(request: Outgoing, token: string): Promise<Reply> {
    const { clock, log } = this.#options;
    const sentAt = clock.now();
    const reply = await exchange(request, { service: 'OneNote', clock, token }).catch((error: unknown) => {
      throw request.cancelled?.aborted ? budgetSpent() : error;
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
    throw this.#refused({ limit: 'cool-down', until }, 'priority', { status, graphCode });
  }

  #refused({ limit, until }: Refusal, lane: Lane, reply?: { status: number; graphCode?: string }): Failure {
    const { clock, perHour, perMinute } = this.#options;
    const next = tryAgainAt(until, clock.now());
    const details = { ...reply, retryAt: until };
    if (limit === 'hour' && lane === 'background') {
      const what = "The rest of this hour's OneNote requests is kept for tool calls.";
      return new GraphFailure(['budget_spent', what, next], details);
    }
    if (limit === 'hour' && lane === 'ordinary') {
      const reserve = perHour - shareOf(perHour, lane);
      const what = `OneNote allows ${perHour} requests an hour, and the last ${reserve} are kept for writes and for reading single pages.`;
      return new GraphFailure(['throttled', what, next], details);
    }
    const used = limit === 'hour' ? `${perHour} requests an hour` : `${perMinute} requests a minute`;
    const what =
      limit === 'cool-down'
        ? 'OneNote is throttling this account, and more requests would prolong that.'
        : `OneNote's limit of ${used} is reached.`;
    return new GraphFailure(['throttled', what, next], details);
  }
}

function laneOf(isWrite: boolean, budget: RequestBudget | undefined): Lane {
  if (budget) return 'background';
  return isWrite || hasPriority() ? 'priority' : 'ordinary';
}
