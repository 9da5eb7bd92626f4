import { systemClock } from '../core/clock.ts';
import { listConnections, revokeConnection, type Connection } from '../oauth/connections.ts';
import { withStore } from './with-store.ts';
import { aligned, toMinute } from './terminal.ts';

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
