import { SECOND, type Clock } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import { limits, tooDeep } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Picture } from '../core/picture.ts';
import { withPriority } from '../core/priority.ts';
import type { Signer } from '../core/signing.ts';
import { parseArguments, type Arguments } from './arguments.ts';
import { Cursors } from './cursors.ts';
import { explain } from './explain.ts';
import { listedTool, type ListedTool, type ToolDescription } from './listing.ts';
import type { Prompt } from './prompts.ts';
import { requestTooLarge } from './protocol.ts';
import { dataResult, errorResult, pictureResult, type ToolResult } from './results.ts';
import type { Paging, Tool } from './tool.ts';

/** Claude Code waits 60 s for a reply. Tools plan for the deadline; the backstop catches one that hangs. */
const DEADLINE = 45 * SECOND;
const BACKSTOP = 49 * SECOND;

/** A tool that holds its services. */
export interface ReadyTool extends ToolDescription {
  run(input: Arguments, paging: Paging<unknown>): Promise<Record<string, unknown> & { pictures?: Picture[] }>;
}

export function provide<Services>(services: Services, tools: Tool<Services>[]): ReadyTool[] {
  return tools.map((tool) => ({ ...tool, run: (input, paging) => tool.run(input, services, paging) }));
}

export interface CallContext {
  signer: Signer;
  clock: Clock;
  log: Log;
}

/** One endpoint's tools and prompts. Every transport and protocol revision lists and calls them through this. */
export class Toolbox {
  readonly instructions: string;
  readonly prompts: Prompt[];
  readonly #tools: Map<string, ReadyTool>;
  readonly #context: CallContext;
  readonly #running = new Set<Promise<unknown>>();
  #listing: ListedTool[] | undefined;

  constructor(instructions: string, tools: ReadyTool[], context: CallContext, prompts: Prompt[] = []) {
    this.instructions = instructions;
    this.prompts = prompts;
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.#context = context;
  }

  /** None has `listChanged`: clients would hold a stream open for it, and keep a Cloud Run instance billed. */
  get capabilities(): { tools: object; prompts?: object } {
    return { tools: {}, ...(this.prompts.length > 0 && { prompts: {} }) };
  }

  list(): ListedTool[] {
    return (this.#listing ??= [...this.#tools.values()].map(listedTool));
  }

  find(name: string): ReadyTool | undefined {
    return this.#tools.get(name);
  }

  /** Never rejects: a failure, a bug and a hang all come back as `isError`. */
  async call(tool: ReadyTool, args: Arguments = {}): Promise<ToolResult> {
    const { clock, log } = this.#context;
    const { promise: answer, resolve } = Promise.withResolvers<ToolResult>();
    const backstop = clock.timeout(BACKSTOP);
    const giveUp = () => resolve(errorResult(overdue(tool)));
    backstop.addEventListener('abort', giveUp);
    this.#running.add(answer);

    const priority = tool.priority ?? (tool.effect === 'add' || tool.effect === 'change');
    const run = () => withPriority(priority, () => this.#run(tool, args));
    withDeadline(clock, DEADLINE, run).then(resolve, (error: unknown) => {
      resolve(errorResult(explain(error, log)));
    });
    const result = await answer;

    backstop.removeEventListener('abort', giveUp);
    this.#running.delete(answer);
    return result;
  }

  /** Resolves once the calls that are under way have their answers, whether or not their callers still wait. */
  async idle(): Promise<void> {
    await Promise.all(this.#running);
  }

  async #run(tool: ReadyTool, args: Arguments): Promise<ToolResult> {
    if (isDeeperThan(limits.nesting, args))
      throw tooDeep('The request', 'Send the arguments as the tool describes them.');
    if (Buffer.byteLength(JSON.stringify(args)) > limits.requestBytes) return errorResult(requestTooLarge);
    const cursors = tool.position && new Cursors(this.#context.signer, tool.name, tool.position);
    const { cursor, ...others } = args;
    const resumed = cursor == null || cursor === '' ? undefined : cursors?.read(cursor);
    const given = resumed?.args ?? others;
    const result = await tool.run(parseArguments(tool, given), {
      position: resumed?.position,
      cursorAt: (position) => (position == null || !cursors ? null : cursors.issue(given, position)),
    });
    return tool.showsPictures ? pictureResult(result) : dataResult(result);
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function overdue({ name, effect }: ReadyTool): string {
  const next =
    effect === 'read'
      ? 'Try again, or ask for less at once.'
      : 'The change may still take effect, so check whether it did before you repeat it.';
  return `${name} did not finish within ${BACKSTOP / SECOND} seconds. ${next}`;
}
