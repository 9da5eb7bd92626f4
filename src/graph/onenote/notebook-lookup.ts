import { unescape } from 'node:querystring';
import { z } from 'zod';
import { ignoreFailure } from '../../core/failure.ts';
import { GraphFailure } from '../failure.ts';
import { pathOf, rootIn, shareAddress } from '../ids.ts';
import type { Notebook } from '../../model/model.ts';
import type { Reads } from '../reads.ts';
import { decode } from '../replies.ts';
import { ContainerRow, text, toNotebook } from './rows.ts';
import type { SharePointClient } from '../sharepoint/client.ts';
import { jsonBody } from '../transport.ts';
import { readNotebooks } from './tree.ts';

const SharedItem = z.object({ id: z.string(), webUrl: text });
const PERSONAL_ITEM_ID = /^[0-9a-f]{1,16}!\w+$/i;
const PERSONAL_HOST = 'd.docs.live.net';
const MOST_FOLDERS_TRIED = 4;

/** The notebook that `link` names or, for the folder of a section group, lies in. */
export async function findNotebook(reads: Reads, files: SharePointClient, link: string): Promise<Notebook> {
  const url = URL.parse(link.trim().replace(/^onenote:/i, ''));
  const notebook = url?.protocol.startsWith('http') && (await byUrl(reads, files, url));
  if (notebook) return notebook;
  throw new GraphFailure([
    'not_found',
    'OneNote finds no notebook at that link that the signed-in account can open.',
    'Use "Copy Link to Notebook" in OneNote, or pass the siteId or groupId of a team notebook.',
  ]);
}

async function byUrl(reads: Reads, files: SharePointClient, url: URL): Promise<Notebook | undefined> {
  const itemId = url.searchParams.get('resid') ?? url.searchParams.get('id') ?? '';
  if (PERSONAL_ITEM_ID.test(itemId)) return byPersonalItem(reads, itemId);
  if (url.hostname === '1drv.ms') return byShare(reads, files, url);
  // Personal accounts can fail getNotebookFromWebUrl, but their notebooks carry their own addresses.
  const amongOwn = async () => notebookHolding(url.href, await readNotebooks(reads, 'me'));
  if (url.hostname === PERSONAL_HOST) return (await amongOwn()) ?? byWebUrl(reads, url);

  const found = await byWebUrl(reads, url);
  if (found) return found;
  // A sharing link or a viewer page does not show the notebook's folder.
  if (/^\/:\w:\/|\.aspx$/i.test(url.pathname)) return byShare(reads, files, url);
  return (await amongOwn()) ?? byParentFolders(reads, url);
}

async function byPersonalItem(reads: Reads, itemId: string): Promise<Notebook | undefined> {
  const path = pathOf('notebook', { root: 'me', id: `0-${itemId}` });
  const row = await ignoreFailure(reads.get(path, ContainerRow), 'not_found');
  return row && toNotebook(row, 'me');
}

async function byShare(reads: Reads, files: SharePointClient, url: URL): Promise<Notebook | undefined> {
  const item = await ignoreFailure(files.get(shareAddress(url.href), SharedItem), 'not_found', 'bad_input');
  if (item && PERSONAL_ITEM_ID.test(item.id)) return byPersonalItem(reads, item.id);
  const folder = URL.parse(item?.webUrl ?? '');
  return folder ? byWebUrl(reads, folder) : undefined;
}

async function byWebUrl(reads: Reads, url: URL): Promise<Notebook | undefined> {
  const request = reads.send({
    path: '/me/onenote/notebooks/getNotebookFromWebUrl',
    method: 'POST',
    body: jsonBody({ webUrl: url.href }),
  });
  const reply = await ignoreFailure(request, 'not_found', 'bad_input', 'unsupported');
  const row = reply && decode(reply, ContainerRow);
  return row && toNotebook(row, rootIn(row.self ?? ''));
}

/** The one of `notebooks` whose own address `url` is, or lies under. */
export function notebookHolding<T extends Notebook>(url: string, notebooks: T[]): T | undefined {
  const comparable = (address: string) =>
    unescape(address.replace(/^onenote:/i, ''))
      .replace(/\/?$/, '/')
      .toLowerCase();
  const wanted = comparable(url);
  return notebooks.find(({ clientUrl, webUrl }) =>
    [clientUrl, webUrl].some((address) => address && wanted.startsWith(comparable(address))),
  );
}

/** A link into a section group does not show which of its folders is the notebook. */
async function byParentFolders(reads: Reads, url: URL): Promise<Notebook | undefined> {
  const segments = url.pathname.split('/').filter(Boolean);
  // The shortest path to a notebook is /sites/SITE/LIBRARY/NOTEBOOK, or /LIBRARY/NOTEBOOK on the root site.
  const shortest = /^\/(sites|teams|personal)\//i.test(url.pathname) ? 4 : 2;
  const last = Math.min(segments.length - 1, shortest + MOST_FOLDERS_TRIED - 1);
  for (let length = shortest; length <= last; length++) {
    const found = await byWebUrl(reads, new URL(`${url.origin}/${segments.slice(0, length).join('/')}`));
    if (found) return found;
  }
  return undefined;
}
