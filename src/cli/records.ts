import { readConfig } from '../config.ts';
import { systemClock } from '../core/clock.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

// For the commands that only look at what the store holds.

export function aligned(rows: string[][]): string {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => lineOf(row).trimEnd()).join('\n');
}

export const toMinute = (instant: string): string => instant.slice(0, 16).replace('T', ' ');

export async function withStore(work: (store: Store) => Promise<void>): Promise<void> {
  const store = await openStore(readConfig(process.env, 'tools').store, systemClock);
  try {
    await work(store);
  } finally {
    await store.close();
  }
}
