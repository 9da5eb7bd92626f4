import { chmodSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { SECOND, systemClock } from '../core/clock.ts';

const SQLITE_BUSY = 5;
const LOCK_WAIT = 5 * SECOND;

/** Opens an owner-only SQLite file that several processes may use at once. */
export async function openDatabase(file: string): Promise<DatabaseSync> {
  const database = new DatabaseSync(file, { timeout: LOCK_WAIT });
  try {
    // SQLite gives its -wal and -shm files the mode of this one.
    chmodSync(file, 0o600);
    await switchToWal(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export const databaseInMemory = (): DatabaseSync => new DatabaseSync(':memory:');

/** Whether another process holds the database's lock. */
export const isLocked = (error: unknown): boolean =>
  error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY;

/** Two processes that switch a new file at once do not wait for each other: one is refused. */
async function switchToWal(database: DatabaseSync): Promise<void> {
  const giveUpAt = systemClock.now() + LOCK_WAIT;
  for (;;) {
    try {
      return database.exec('PRAGMA journal_mode = WAL');
    } catch (error) {
      if (!isLocked(error) || systemClock.now() > giveUpAt) throw error;
      await systemClock.sleep(20);
    }
  }
}
