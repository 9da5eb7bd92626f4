import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { errorCode, Failure } from '../core/failure.ts';
import { diskFailure } from '../store/disk-failure.ts';
import { readStored, versioned } from '../store/format.ts';

const Secrets = z.object({
  MCP_OAUTH_CLIENT_ID: z.string().min(1),
  MCP_OAUTH_CLIENT_SECRET: z.string().min(32),
  MCP_TOKEN_SIGNING_KEY: z.string().min(32),
});

type Secrets = z.infer<typeof Secrets>;

/** What stands in for a secret that is not set. All three are generated on first use and kept in `file`. */
export async function keptSecret(file: string, name: keyof Secrets): Promise<string> {
  try {
    if (!existsSync(file)) await generate(file);
    // The decoder drops the byte-order mark that an editor on Windows may add.
    const text = new TextDecoder().decode(await readFile(file));
    return readStored(Secrets, { ...JSON.parse(text) }, `secrets file ${file}`)[name];
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw diskFailure(dirname(file), error);
    throw new Failure(
      'unreadable',
      `${file} is not valid JSON.`,
      'Correct it, or delete it to get new secrets; every client must then be connected again.',
    );
  }
}

/** A hard link appears whole and never replaces a file, so processes that start together agree on one set. */
async function generate(file: string): Promise<void> {
  const secrets: Secrets = {
    MCP_OAUTH_CLIENT_ID: `onenote-mcp-${randomBytes(4).toString('hex')}`,
    MCP_OAUTH_CLIENT_SECRET: randomBytes(32).toString('hex'),
    MCP_TOKEN_SIGNING_KEY: randomBytes(32).toString('hex'),
  };
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, `${JSON.stringify(versioned(secrets), null, 2)}\n`, { mode: 0o600, flush: true });
    await link(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
