/** What the benchmarks share: fair timing, and a Markdown table. */
import { readFileSync } from 'node:fs';

export interface Timing<T> {
  /** The median. */
  ms: number;
  /** Of the last round. */
  result: T;
}

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

export async function time<T>(work: () => T | Promise<T>): Promise<Timing<T>> {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/** Runs the contenders in turn, round after round, so that a busy machine slows them alike. */
export async function interleave<Name extends string, T>(
  contenders: Record<Name, (round: number) => Promise<Timing<T>>>,
  { rounds, warmUps }: { rounds: number; warmUps: number },
): Promise<Record<Name, Timing<T>>> {
  const names = Object.keys(contenders) as Name[];
  const timings = new Map(names.map((name): [Name, Timing<T>[]] => [name, []]));
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const name of names) {
      const timing = await contenders[name](round);
      if (round >= warmUps) timings.get(name)?.push(timing);
    }
  }
  const summaries = Array.from(timings, ([name, all]) => [
    name,
    { ms: median(all.map(({ ms }) => ms)), result: all.at(-1)?.result },
  ]);
  return Object.fromEntries(summaries);
}

export function printTable(header: string[], rows: (string | number)[][]): void {
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
}

/** The most memory that a process has had. Only Linux keeps this. */
export const peakMegabytesOf = (pid: number): number =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
