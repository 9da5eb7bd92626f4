import { styleText } from 'node:util';
import { startDemoServer, type DemoServer } from '../demo/tour/demo-server.ts';
import { tour } from '../demo/tour/tour.ts';
import { endpointPaths } from '../mcp/endpoint.ts';
import { exit, INTERRUPTED } from './exit.ts';
import { connectionDetails } from './how-to-connect.ts';
import { savePicture } from './save-picture.ts';
import { shutDown, stopSignal } from './shutdown.ts';

export async function demo({ serve }: { serve?: boolean }): Promise<void> {
  const stopped = stopSignal();
  console.log(
    `${styleText('bold', 'onenote-mcp demo')}: the real server, over a simulated Microsoft account.`,
  );
  console.log('Nothing leaves this machine, and your own settings and notes are not touched.');
  await using running = await startDemoServer();

  if (serve) {
    running.server.app.onenote.fillInBackground();
    console.log(await howToJoin(running));
    await stopped;
    return await shutDown(running.server.drain(), async () => running[Symbol.asyncDispose]());
  }

  await Promise.race([tour(running, savePicture), stopped.then(() => exit(INTERRUPTED))]);
  console.log('\nAdd --serve to try this account from your own client (npm run demo -- --serve).');
  console.log(
    'For your own notes, add --files with OneNote\'s files, or begin with "onenote-mcp bootstrap".',
  );
}

/** A real server's instructions name settings, which the demo ignores. */
async function howToJoin(running: DemoServer): Promise<string> {
  const { url, client } = running.server;
  return `
${connectionDetails('onenote-demo', { url, clientId: client.id, secret: client.secret })}

Any other client on this machine can skip OAuth for an hour, by sending ${endpointPaths.main} this header
  Authorization: Bearer ${await running.accessToken('main')}

Try "What did I write by hand on the site visit?" or "What is still to do?"
Press Ctrl-C to stop. The account, and whatever you change in it, ends with this process.`;
}
