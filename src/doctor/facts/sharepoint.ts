import type { Clock } from '../../core/clock.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';
import type { Gate } from '../../graph/limits/gate.ts';
import { exchange } from '../../graph/transport.ts';
import { serviceOf } from '../../microsoft/scopes.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import { itemAddress } from '../../sharepoint/addresses.ts';
import { Drives } from '../../sharepoint/drives.ts';
import type { Item, Listing } from '../../sharepoint/model.ts';
import { Search } from '../../sharepoint/search.ts';
import type { Verdicts } from '../claims.ts';
import type { Verdict } from '../report.ts';
import { afterFailure, attempt, judged, probe, untestable } from '../verdicts.ts';

const WINDOW = { size: 25 };
const LARGEST_DOWNLOAD = 2 * MB;

interface Dependencies {
  gate: Gate;
  tokens: Tokens;
  clock: Clock;
}

/** These requests count against SharePoint's limits, not OneNote's. */
export async function sharePointFacts(dependencies: Dependencies): Promise<Verdicts> {
  const { gate, tokens } = dependencies;
  const { scopes, personal } = await tokens.account();
  if (!scopes.some((scope) => serviceOf(scope) === 'sharepoint')) {
    const notGranted = untestable('SharePoint is not granted; "onenote-mcp bootstrap --sharepoint" adds it.');
    return { 'sharepoint-search': notGranted, 'sharepoint-download': notGranted };
  }

  const recent = personal ? undefined : await attempt(new Search(gate.files, tokens).recent(WINDOW));
  const hits = recent && !isFailure(recent) ? recent.items : [];
  return {
    'sharepoint-search': recent
      ? searchWorks(recent)
      : untestable('A personal account has no Microsoft Search.'),
    'sharepoint-download': await probe(async () => {
      const file = hits.find(isSmallFile) ?? (await topOfOneDrive(gate)).find(isSmallFile);
      return file ? downloads(file, dependencies) : untestable('No small file was found.');
    }),
  };
}

function searchWorks(outcome: Listing<Item> | Failure): Verdict {
  if (isFailure(outcome)) return afterFailure(outcome);
  const hits = outcome.items;
  if (hits.length === 0) return untestable('The search found no document.');
  const stamps = hits.map((hit) => Date.parse(hit.lastModifiedDateTime ?? ''));
  const isSorted = !stamps.some((stamp, at) => stamp > (stamps[at - 1] ?? Infinity));
  const placed = hits.filter(({ driveId }) => driveId).length;
  const evidence = `Hits: ${hits.length}, with a drive id: ${placed}, ${isSorted ? 'in' : 'out of'} order.`;
  return judged(isSorted && placed === hits.length, evidence);
}

const isSmallFile = ({ kind, size, driveId }: Item): boolean =>
  kind === 'file' && driveId !== null && size !== null && size > 0 && size < LARGEST_DOWNLOAD;

async function topOfOneDrive({ files }: Gate): Promise<Item[]> {
  const drives = new Drives(files);
  return (await drives.children(await drives.item({}), WINDOW)).items;
}

/** The client hides which of the two ways it took, so the first reply is also looked at without following it. */
async function downloads({ driveId, id }: Item, { gate, tokens, clock }: Dependencies): Promise<Verdict> {
  const path = `${itemAddress(driveId ?? undefined, id)}/content`;
  const { status } = await exchange(
    { url: gate.base.resolve(path), kind: 'download' },
    { service: 'SharePoint', clock, token: await tokens.accessToken('sharepoint') },
  );
  const bytes = await attempt(gate.files.download(path, 2 * LARGEST_DOWNLOAD));
  if (!isFailure(bytes)) return judged(true, `HTTP ${status}, then ${bytes.length} bytes.`);
  const isLinkDead = status === 302 && bytes.code === 'unavailable';
  if (isLinkDead) return judged(false, 'HTTP 302, but its address did not hand over the file.');
  // The index can list a file that has gone.
  return status === 404 ? untestable('The file that was picked has gone.') : afterFailure(bytes);
}
