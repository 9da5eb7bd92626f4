import { extname } from 'node:path';
import pLimit from 'p-limit';
import type { Tinypool } from 'tinypool';
import { MINUTE, SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { Failure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import { MemoryBudget } from './memory-budget.ts';
import { expectedBytes } from './memory-estimate.ts';
import { fromSentFailure } from './sent-failure.ts';
import type { TaskInput, TaskName, TaskOutput } from './tasks.ts';
import type { Outcome } from './thread.ts';

/** Two, so that one slow document does not hold up every page. */
const THREADS = 2;
/** A thread that ends gives back all that its libraries took. */
const IDLE_MS = 20 * SECOND;
const HEAP_MB = 400;
/** For all conversions together. The rest of Cloud Run's 1 GiB is the main thread's, with its caches and downloads. */
const BUDGET_BYTES = 460 * MB;
/** No task is counted as more than this, so that a page can always be converted beside it. */
const LARGEST_SHARE = HEAP_MB * MB;
/** A thread keeps what a document has taken. So after a large one that leaves the process this large, the threads are ended. */
const DOCUMENT_TASKS = new Set<TaskName>(['readDocument', 'documentText', 'drawPdfPages']);
const LARGE_TASK_BYTES = 100 * MB;
const LARGE_PROCESS_BYTES = 350 * MB;
/** V8's default lets each thread sit on some 70 MB of garbage. */
const YOUNG_HEAP_MB = 4;
const LONGEST_TASK_MS = 2 * MINUTE;

/** Threads that start on demand, end when idle and never keep the process alive. */
export class Pool {
  readonly #clock: Clock;
  /** Tasks wait here: in Tinypool's own queue they would be stranded when the threads ahead of them are ended. */
  readonly #whenFree = pLimit(THREADS);
  readonly #inTurn = pLimit(1);
  readonly #budget: MemoryBudget;
  #threads: Promise<Tinypool> | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#budget = new MemoryBudget(clock, BUDGET_BYTES);
  }

  /**
   * Ends the task's thread if the deadline passes first. Tasks with `isQuick` take turns: another thread would take
   * longer to start than they take to run, and would then hold its memory.
   */
  async run<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    isQuick = false,
  ): Promise<TaskOutput<Name>> {
    const bytes = Math.min(await expectedBytes(name, input), LARGEST_SHARE);
    return this.#budget.spend(bytes, () => this.#runInTime(name, input, bytes, isQuick));
  }

  async #runInTime<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    bytes: number,
    isQuick: boolean,
  ): Promise<TaskOutput<Name>> {
    const allowed = Math.min(timeLeft(this.#clock), LONGEST_TASK_MS);
    if (allowed <= 0) throw tooSlow();
    const signal = this.#clock.timeout(allowed);
    const outcome = await new Promise<Outcome<Name>>((resolve, reject) => {
      signal.addEventListener('abort', reject);
      const run = () => this.#whenFree(() => this.#runOnThread(name, input, bytes, signal));
      (isQuick ? this.#inTurn(run) : run())
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', reject));
    }).catch((error: unknown) => {
      if (signal.aborted) throw tooSlow();
      throw (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory() : error;
    });
    if ('output' in outcome) return outcome.output;
    throw fromSentFailure(outcome);
  }

  /** Counts work that is done outside these threads against the same budget. */
  reserve<T>(bytes: number, work: () => Promise<T>): Promise<T> {
    return this.#budget.spend(bytes, work);
  }

  async #runOnThread<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    bytes: number,
    signal: AbortSignal,
  ): Promise<Outcome<Name>> {
    signal.throwIfAborted();
    const threads = await (this.#threads ??= startThreads());
    try {
      return await threads.run({ name, input }, { signal });
    } finally {
      if (
        DOCUMENT_TASKS.has(name) &&
        bytes >= LARGE_TASK_BYTES &&
        process.memoryUsage.rss() >= LARGE_PROCESS_BYTES
      )
        await threads.recycleWorkers();
    }
  }

  async close(): Promise<void> {
    const threads = this.#threads;
    this.#threads = undefined;
    await (await threads)?.destroy();
  }
}

async function startThreads(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    // By way of the parent folder, so that it is also found from a chunk of the built executable.
    filename: new URL(`../workers/thread${extname(import.meta.filename)}`, import.meta.url).href,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
    // Waiting on the event loop lets it run the finalizers that free the renderer's pixels.
    useAtomics: false,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
  });
}

const tooSlow = () =>
  new Failure(
    'timeout',
    'Time ran out while the content was being converted.',
    'Try again; if it happens again, open it in its own application.',
  );

const outOfMemory = () =>
  new Failure(
    'too_large',
    `Converting the content takes more memory than the limit of ${HEAP_MB} MB.`,
    'Open it in its own application.',
  );
