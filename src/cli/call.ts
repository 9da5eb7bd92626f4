import { once } from 'node:events';
import { z } from 'zod';
import type { App } from '../app.ts';
import { isoTime, MINUTE } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import type { Arguments } from '../mcp/arguments.ts';
import { LINK_MINUTES } from '../microsoft/connect.ts';
import { openApp } from './open-app.ts';
import { savePicture } from './save-picture.ts';

/** Only the result's JSON goes to standard output, so it can be piped. */
export async function call(name: string, json = '{}'): Promise<void> {
  const args = parseJson(json);
  await using app = await openApp();
  const { toolbox, tool } = findTool(app, name);
  const { content, isError } = await toolbox.call(tool, args);

  const stamp = isoTime(app.clock.now()).replace(/\D/g, '');
  for (const [index, block] of content.entries()) {
    if (block.type === 'image') {
      console.error(`Saved ${await savePicture(`${name}-${stamp}-${index}`, block)}`);
    } else if (isError) {
      console.error(block.text);
    } else {
      console.log(JSON.stringify(JSON.parse(block.text), null, 2));
    }
  }
  if (isError) process.exitCode = 1;
  else if (name === 'connect_account') await keepLinkAlive(app);
}

/** This process serves the link, so it must outlast the sign-in. */
async function keepLinkAlive({ connector, clock }: App): Promise<void> {
  console.error('Open connect_url in a browser. This waits for the sign-in; Ctrl-C gives up.');
  const connected = await Promise.race([
    connector.connected.then(() => true),
    once(clock.timeout(LINK_MINUTES * MINUTE), 'abort').then(() => false),
  ]);
  if (!connected) {
    throw new Failure(
      'timeout',
      `Nobody signed in within ${LINK_MINUTES} minutes.`,
      'Run the command again.',
    );
  }
  console.error('The account is connected.');
}

function parseJson(json: string): Arguments {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json));
  } catch {
    throw new Failure(
      'bad_input',
      'The arguments are not a JSON object.',
      `Quote them so that the shell leaves them alone, as in: onenote-mcp call search_pages '{"query":"budget"}'`,
    );
  }
}

function findTool({ endpoints }: App, name: string) {
  const toolboxes = Object.values(endpoints);
  for (const toolbox of toolboxes) {
    const tool = toolbox.find(name);
    if (tool) return { toolbox, tool };
  }
  const names = new Set(toolboxes.flatMap((toolbox) => toolbox.list().map((tool) => tool.name)));
  throw new Failure(
    'not_found',
    `There is no tool named "${name}".`,
    `Use one of: ${[...names].join(', ')}.`,
  );
}
