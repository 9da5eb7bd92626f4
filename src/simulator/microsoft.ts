import type { ServerResponse } from 'node:http';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { systemClock, type Clock } from '../core/clock.ts';
import { SimulatedDrive } from './drive/drive.ts';
import { Entra } from './entra/entra.ts';
import { graphError, Refusal, type SimulatedReply, type SimulatedRequest } from './exchange.ts';
import { Faults, firstHalf, type Outcome } from './faults.ts';
import { listenOnLoopback, type LoopbackServer } from './https-server.ts';
import { Account } from './onenote/account.ts';
import type { AccountKind } from './onenote/ids.ts';
import type { AccountLiteral } from './onenote/literal.ts';
import { SimulatedOneNote } from './onenote/onenote.ts';
import { Throttle, type Limits } from './onenote/throttle.ts';
import { logEntry, type LoggedRequest, type Service } from './request-log.ts';
import { SimulatedSharePoint } from './sharepoint/sharepoint.ts';

export interface MicrosoftOptions {
  /** The notebooks to begin with: a literal, `sampleAccount()` or `generateAccount().account`. */
  account?: AccountLiteral;
  /** Stamps, lag, limits and the Date header follow it. */
  clock?: Clock;
  kind?: AccountKind;
  /** OneNote's real limits hold unless changed here; `false` lifts them all. */
  limits?: Partial<Limits> | false;
}

/**
 * Starts Entra and Graph on loopback.
 *
 * @example
 * await using microsoft = await startMicrosoft({ account: { 'Work/Meetings': ['Kickoff', 'Retro'] }, clock });
 * microsoft.account.deletePage('Work/Meetings/Retro');
 * microsoft.faults.fail('/content', { status: 504 });
 * assert.equal(microsoft.requests.length, 2);
 */
export async function startMicrosoft(options: MicrosoftOptions = {}): Promise<SimulatedMicrosoft> {
  const graph = await listenOnLoopback((request, response) =>
    microsoft.serve(microsoft.serviceAt(request.url), request, response),
  );
  const downloads = await listenOnLoopback((request, response) =>
    microsoft.serve('download', request, response),
  );
  const microsoft: SimulatedMicrosoft = new SimulatedMicrosoft(graph, downloads, options);
  return microsoft;
}

export class SimulatedMicrosoft implements AsyncDisposable {
  readonly origin: string;
  /** The settings that point the product, in this process or a child, at this simulator. */
  readonly env: Record<
    'ONENOTE_CLIENT_ID' | 'ONENOTE_AUTHORITY' | 'GRAPH_BASE_URL' | 'NODE_EXTRA_CA_CERTS',
    string
  >;
  readonly entra: Entra;
  /** The notebooks: look things up, and change them as OneNote's own apps would. */
  readonly account: Account;
  readonly sharepoint: SimulatedSharePoint;
  /** The notebooks as folders and files. */
  readonly drive: SimulatedDrive;
  readonly faults = new Faults();
  readonly throttle: Throttle;
  readonly #oneNote: SimulatedOneNote;
  readonly #servers: LoopbackServer[];
  readonly #clock: Clock;
  #log: LoggedRequest[] = [];

  constructor(graph: LoopbackServer, downloads: LoopbackServer, options: MicrosoftOptions) {
    const { account = {}, clock = systemClock, kind = 'work', limits = {} } = options;
    const { origin } = graph;
    this.origin = origin;
    this.entra = new Entra({ origin, kind });
    this.sharepoint = new SimulatedSharePoint({
      graphOrigin: origin,
      downloadOrigin: downloads.origin,
      kind,
      clock,
    });
    const sites = this.sharepoint.tenant.sites;
    this.account = new Account(account, { origin, kind, clock, sites });
    this.drive = new SimulatedDrive(this.account, {
      graphOrigin: origin,
      downloadOrigin: downloads.origin,
      behaviour: this.sharepoint.behaviour,
      limited: limits !== false,
    });
    this.throttle = new Throttle(clock, limits);
    this.env = {
      ONENOTE_CLIENT_ID: this.entra.clientId,
      ONENOTE_AUTHORITY: this.entra.authority,
      GRAPH_BASE_URL: `${origin}/v1.0`,
      NODE_EXTRA_CA_CERTS: graph.certificateFile,
    };
    this.#oneNote = new SimulatedOneNote(this.account);
    this.#servers = [graph, downloads];
    this.#clock = clock;
  }

  /** The requests that count against OneNote's limits, oldest first. */
  get requests(): LoggedRequest[] {
    return this.requestsTo('onenote');
  }

  requestsTo(service: Service): LoggedRequest[] {
    return this.#log.filter((request) => request.service === service);
  }

  /** Empties the log of every service. The limits do not forget. */
  clearRequests(): void {
    this.#log = [];
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  serviceAt(url: URL): Service {
    if (!/^\/(v1\.0|beta)(\/|$)/.test(url.pathname)) return 'entra';
    if (url.pathname.includes('/onenote/')) return 'onenote';
    return this.drive.serves(url) ? 'drive' : 'sharepoint';
  }

  async serve(service: Service, request: SimulatedRequest, response: ServerResponse): Promise<void> {
    const entry = logEntry(service, request);
    this.#log.push(entry);
    const admitted = service !== 'onenote' || this.throttle.admit(response);
    // Yielding lets requests that were sent together be under way together.
    await setImmediate();
    if (this.drive.latency > 0 && ['drive', 'download'].includes(service))
      await setTimeout(this.drive.latency);
    const stamp = () => response.setHeader('date', new Date(this.#clock.now()).toUTCString());
    stamp();
    const answer = () => {
      // A held request is dated when it is answered, not when its reply is let go.
      stamp();
      return this.#answer(service, request);
    };
    const outcome: Outcome = admitted
      ? await this.faults.outcome(entry, answer)
      : {
          kind: 'whole',
          reply: graphError(429, '20166', 'This app has sent too many requests for this user.'),
        };
    if ('reply' in outcome) entry.status = outcome.reply.status;
    deliver(outcome, response);
  }

  async #answer(service: Service, request: SimulatedRequest): Promise<SimulatedReply> {
    try {
      if (service === 'entra') return await this.entra.handle(request);
      if (service === 'download') return this.drive.download(request) ?? this.sharepoint.download(request);
      const token = /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1];
      const grant = token === undefined ? undefined : this.entra.grantOf(token);
      if (!grant) {
        const code = service === 'onenote' ? '40001' : 'InvalidAuthenticationToken';
        return graphError(401, code, 'The access token is missing, expired or not valid.');
      }
      if (service === 'onenote') return this.#oneNote.handle(request, grant);
      return (service === 'drive' ? this.drive : this.sharepoint).handle(request, grant);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }
}

function deliver(outcome: Outcome, response: ServerResponse): void {
  if (outcome.kind === 'hang') return;
  if (outcome.kind === 'reset') return void response.destroy();
  const { status, headers, body = '', dropped } = outcome.reply;
  const whole = outcome.kind === 'whole' && !dropped;
  if (!whole && body.length === 0) return void response.socket?.end(`HTTP/1.1 ${status} `);
  if (body.length > 0) response.setHeader('content-length', Buffer.byteLength(body));
  response.writeHead(status, headers);
  if (whole) response.end(body);
  else response.write(firstHalf(body), () => response.socket?.end());
}
