import { graphError, type SimulatedReply } from './exchange.ts';
import type { LoggedRequest } from './request-log.ts';

/**
 * Picks requests to any simulated service by their `line`, such as `GET /v1.0/me/onenote/pages/1-ab!1-cd/content?includeIDs=true`.
 * A string matches any part of it: `'PATCH'`, `'/token'`, a page's id.
 */
export type Matcher = string | RegExp | ((request: LoggedRequest) => boolean);

export interface FaultOptions {
  /** How many requests suffer it: 1 unless given. `Infinity` lasts until `clear`. */
  times?: number;
  /** How many matching requests pass unharmed first. */
  skip?: number;
  /** Whether the request takes effect before the fault strikes, as a write does whose reply is lost. */
  applied?: boolean;
}

export interface Hold {
  /** Resolves once a request is waiting. */
  reached: Promise<LoggedRequest>;
  release(): void;
}

/** What reaches the caller. `cut` breaks the connection in the middle of the reply. */
export type Outcome =
  | { kind: 'whole'; reply: SimulatedReply }
  | { kind: 'cut'; reply: SimulatedReply }
  | { kind: 'reset' }
  | { kind: 'hang' };

type Answer = () => Promise<SimulatedReply>;
type Strike = (answer: Answer, request: LoggedRequest) => Promise<Outcome>;

interface Fault {
  matcher: Matcher;
  times: number;
  skip: number;
  strike: Strike;
}

function matches(matcher: Matcher, request: LoggedRequest): boolean {
  if (typeof matcher === 'function') return matcher(request);
  return typeof matcher === 'string' ? request.line.includes(matcher) : request.line.search(matcher) >= 0;
}

export function firstHalf(body: SimulatedReply['body'] = ''): Buffer {
  const bytes = Buffer.from(body);
  return bytes.subarray(0, bytes.length >> 1);
}

/** Injected faults. A request suffers the earliest one that matches it, and still counts against the limits. */
export class Faults {
  #faults: Fault[] = [];

  /** Answers with a Graph error: `fail('PATCH', { status: 503, applied: true })`. */
  fail(
    matcher: Matcher,
    options: FaultOptions & { status: number; code?: string; headers?: Record<string, string> },
  ): void {
    const { status, code = status === 429 ? '20166' : 'UnknownError', headers } = options;
    this.reply(matcher, graphError(status, code, 'The simulator was told to fail.', headers), options);
  }

  /** Answers with anything at all, such as an OAuth error or a proxy's HTML. */
  reply(matcher: Matcher, reply: SimulatedReply, options: FaultOptions = {}): void {
    this.#replace(matcher, { kind: 'whole', reply }, options);
  }

  /** Drops the connection without a reply. */
  reset(matcher: Matcher, options: FaultOptions = {}): void {
    this.#replace(matcher, { kind: 'reset' }, options);
  }

  /** Never answers. Resolves once a request hangs, which is the moment to advance the clock past its timeout. */
  hang(matcher: Matcher, options: FaultOptions = {}): Promise<LoggedRequest> {
    return new Promise((reached) => {
      this.#add(matcher, options, async (answer, request) => {
        if (options.applied) await answer();
        reached(request);
        return { kind: 'hang' };
      });
    });
  }

  /**
   * Sends half of the true reply, so `applied` is true unless given. With `cleanly` the half arrives as a
   * well-formed HTTP message, and only its content shows that something is missing.
   */
  cut(matcher: Matcher, options: FaultOptions & { cleanly?: boolean } = {}): void {
    const { applied = true, cleanly } = options;
    this.#add(matcher, options, async (answer) => {
      const reply = applied ? await answer() : { status: 502 };
      if (!cleanly) return { kind: 'cut', reply };
      return { kind: 'whole', reply: { ...reply, body: firstHalf(reply.body) } };
    });
  }

  /**
   * Pauses a request until `release`, to force a race. With `applied` it is the finished reply that waits, and
   * grows stale. A released request takes effect even if its caller has given up.
   */
  hold(matcher: Matcher, options: FaultOptions = {}): Hold {
    const reached = Promise.withResolvers<LoggedRequest>();
    const released = Promise.withResolvers<void>();
    this.#add(matcher, options, async (answer, request) => {
      const early = options.applied ? await answer() : undefined;
      reached.resolve(request);
      await released.promise;
      return { kind: 'whole', reply: early ?? (await answer()) };
    });
    return { reached: reached.promise, release: released.resolve };
  }

  /** Every `$expand` on notebooks gives 500/19999 while plain lists work, until `clear` or for `times` requests. */
  failExpand(times = Infinity): void {
    this.fail(/\/onenote\/notebooks.*\$expand=/, { status: 500, code: '19999', times });
  }

  clear(): void {
    this.#faults = [];
  }

  /** The server's side: what becomes of a request whose true reply `answer` gives. */
  async outcome(request: LoggedRequest, answer: Answer): Promise<Outcome> {
    for (const fault of this.#faults) {
      if (fault.times <= 0 || !matches(fault.matcher, request) || fault.skip-- > 0) continue;
      fault.times--;
      return fault.strike(answer, request);
    }
    return { kind: 'whole', reply: await answer() };
  }

  #replace(matcher: Matcher, outcome: Outcome, options: FaultOptions): void {
    this.#add(matcher, options, async (answer) => {
      if (options.applied) await answer();
      return outcome;
    });
  }

  #add(matcher: Matcher, { times = 1, skip = 0 }: FaultOptions, strike: Strike): void {
    this.#faults.push({ matcher, times, skip, strike });
  }
}
