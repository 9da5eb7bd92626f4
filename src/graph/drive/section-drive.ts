import type { ZodType } from 'zod';
import type { Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { reachesFiles } from '../../microsoft/scopes.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import type { Notebook, Root, Tree } from '../../model/model.ts';
import { BaseUrl } from '../base-url.ts';
import { GraphFailure, withReference } from '../failure.ts';
import type { RequestBudget } from '../limits/request-budget.ts';
import { batchOf, decode } from '../replies.ts';
import { canWait, withRetries } from '../retry.ts';
import { downloadFailure } from '../sharepoint/errors.ts';
import type { SharePointLimits } from '../sharepoint/limits.ts';
import { followRedirects, isRedirect } from '../sharepoint/redirects.ts';
import { exchange, type Reply } from '../transport.ts';
import { DriveFailure, reasonOf } from './failure.ts';
import { DriveItem, itemPath, locateSections, type SectionFile } from './locate.ts';
import { streamFile } from './stream.ts';

const Children = batchOf(DriveItem);

interface Options {
  baseUrl: string;
  tokens: Tokens;
  clock: Clock;
}

/**
 * Finds and downloads sections' files in OneDrive and SharePoint, at no OneNote request. It is background work:
 * tool calls go first, and a budget counts its requests and cancels them. It throws only `DriveFailure`.
 */
export class SectionDrive {
  readonly #options: Options;
  readonly #base: BaseUrl;
  readonly #limits: SharePointLimits;

  constructor(options: Options, limits: SharePointLimits) {
    this.#options = options;
    this.#base = new BaseUrl(options.baseUrl);
    this.#limits = limits;
  }

  /** Whether the sign-in has a scope for the files of `root`. It asks neither Graph nor Entra. */
  async reaches(root: Root): Promise<boolean> {
    return reachesFiles(await this.#options.tokens.grantedScopes(), root === 'me' ? 'own' : 'all');
  }

  /** The files of a notebook's sections, by section id. A section without one is left out. */
  locate(
    notebook: Notebook,
    tree: Pick<Tree, 'groups' | 'sections'>,
    budget: RequestBudget,
  ): Promise<Map<string, SectionFile>> {
    const reads = {
      item: (path: string) => this.#get(path, DriveItem, budget),
      children: (path: string) => this.#children(path, budget),
    };
    return this.#explained(budget, locateSections(reads, notebook, tree));
  }

  /** The bytes begin a buffer of their own, which can be transferred to a worker. */
  async download(
    file: SectionFile,
    maxBytes: number,
    budget: RequestBudget,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const { clock } = this.#options;
    const url = this.#base.resolve(`${itemPath(file.driveId, file.itemId)}/content`);
    const deadline = timeLeft(clock) < Infinity ? [clock.timeout(timeLeft(clock))] : [];
    const options = { maxBytes, clock, cancelled: AbortSignal.any([budget.cancelled, ...deadline]) };
    const downloading = this.#send(budget, async (token) => {
      const first = await streamFile(url, { ...options, token });
      const reply = await followRedirects(url, first, (next) => streamFile(next, options));
      if (reply.ok) return reply;
      if (reply.status === 503) throw fileUnavailable(this.#limits.refused(reply));
      throw isRedirect(first) && reply.status !== 429
        ? downloadFailure(reply.status)
        : this.#limits.refused(reply);
    });
    return (await this.#explained(budget, downloading)).bytes as Uint8Array<ArrayBuffer>;
  }

  async #children(folderPath: string, budget: RequestBudget): Promise<DriveItem[]> {
    const items: DriveItem[] = [];
    // Being a set, it ends a list whose links lead in a circle.
    const paths = new Set([`${folderPath}/children`]);
    for (const path of paths) {
      const { value, '@odata.nextLink': link } = await this.#get(path, Children, budget);
      items.push(...value);
      if (link) paths.add(this.#base.relative(link));
    }
    return items;
  }

  async #get<T>(path: string, schema: ZodType<T>, budget: RequestBudget): Promise<T> {
    const request = { url: this.#base.resolve(path), kind: 'read', cancelled: budget.cancelled } as const;
    const send = async (token: string) => {
      const reply = await exchange(request, { service: 'SharePoint', clock: this.#options.clock, token });
      if (reply.ok) return reply;
      throw this.#limits.refused(reply);
    };
    return decode(await this.#send(budget, send), schema);
  }

  #send(budget: RequestBudget, send: (token: string) => Promise<Reply>): Promise<Reply> {
    const { cancelled } = budget;
    return withRetries({ ...this.#options, service: 'files', write: false, cancelled }, (token) =>
      this.#limits.run('background', () => {
        if (!budget.take()) throw runEnded();
        return send(token);
      }),
    );
  }

  async #explained<T>(budget: RequestBudget, work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (budget.cancelled.aborted || !canWait(this.#options.clock, 0)) throw runEnded();
      throw isFailure(error) ? new DriveFailure(reasonOf(error), error) : error;
    }
  }
}

/** Some files answer 503 for months, so it never counts as throttling, though its `Retry-After` is honoured. */
function fileUnavailable({ retryAt }: GraphFailure): GraphFailure {
  const what = withReference("SharePoint does not hand over the section's file.", 503);
  const next = 'Its pages are read through the OneNote API instead.';
  return new GraphFailure(['unavailable', what, next], { status: 503, retryAt, transient: true });
}

const runEnded = (): DriveFailure =>
  new DriveFailure(
    'interrupted',
    new Failure(
      'budget_spent',
      'This run ended before the section files were read.',
      'The next run continues from here.',
    ),
  );
