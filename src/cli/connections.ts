import { readConfig } from '../config.ts';
import { systemClock } from '../core/clock.ts';
import { listConnections, revokeConnection, type Connection } from '../oauth/connections.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

export function list(): Promise<void> {
  return withStore(async (store) => {
    const connections = await listConnections(store, systemClock);
    if (connections.length === 0) console.log(`No MCP client has been approved in ${store.location}.`);
    else console.log(aligned([headings, ...connections.map(rowOf)]));
  });
}

export function revoke(id: string): Promise<void> {
  return withStore(async (store) => {
    await revokeConnection(store, systemClock, id.trim().toLowerCase());
    console.log(
      `Revoked ${id}. It cannot renew its access, and the token that it holds ends within an hour.`,
    );
    console.log('To end every connection at once, set a new MCP_TOKEN_SIGNING_KEY and restart the server.');
  });
}

const headings = ['ID', 'STATUS', 'ENDPOINT', 'APP', 'APPROVED (UTC)', 'RENEWED (UTC)', 'CLIENT'];

const rowOf = (connection: Connection) => [
  connection.id,
  connection.status,
  new URL(connection.resource).pathname,
  connection.redirectHost,
  toMinute(connection.approvedAt),
  toMinute(connection.renewedAt),
  connection.clientId,
];

function aligned(rows: string[][]): string {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => lineOf(row).trimEnd()).join('\n');
}

const toMinute = (instant: string) => instant.slice(0, 16).replace('T', ' ');

async function withStore(work: (store: Store) => Promise<void>): Promise<void> {
  const store = await openStore(readConfig(process.env, 'tools').store, systemClock);
  try {
    await work(store);
  } finally {
    await store.close();
  }
}
