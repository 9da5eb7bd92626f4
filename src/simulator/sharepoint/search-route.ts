import { z } from 'zod';
import { json, type SimulatedReply } from '../exchange.ts';
import { escapeText } from '../onenote/html/markup.ts';
import { allowOptions, invalid, requireScope, requireWorkAccount, type Call } from './call.ts';
import type { DriveItem } from './drive.ts';
import { itemResource } from './resources.ts';

const Body = z.strictObject({
  requests: z.tuple([
    z.strictObject({
      entityTypes: z.tuple([z.literal('driveItem')]),
      query: z.strictObject({ queryString: z.string().min(1) }),
      from: z.int().min(0).default(0),
      size: z.int().min(1).max(500).default(25),
      sortProperties: z
        .tuple([z.strictObject({ name: z.literal('lastModifiedDateTime'), isDescending: z.literal(true) })])
        .optional(),
    }),
  ]),
});

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** One term of KQL. Operators and properties that this does not implement are refused, not ignored. */
function parseTerm(call: Call, term: string): (item: DriveItem) => boolean {
  const [, property, value = ''] = /^(\w+)[:=]"?([^"]*)"?$/.exec(term) ?? [];
  if (property === 'filetype') return (item) => item.name.toLowerCase().endsWith(`.${value}`);
  if (property === 'isDocument' && value === 'true') return (item) => item.kind === 'file';
  if (property === 'SharedWithUsersOWSUSER') {
    return (item) => item.sharedWith.some((name) => (name === 'me' ? call.grant.username : name) === value);
  }
  if (!/^("[^"]+"|[\p{L}\p{M}\p{N}]+\*?)$/u.test(term) || /^(AND|OR|NOT|NEAR)$/.test(term)) {
    throw invalid('The query is malformed, or uses syntax that is not supported.');
  }
  const phrase = ` ${wordsOf(term).join(' ')}${term.endsWith('*') ? '' : ' '}`;
  return (item) => ` ${wordsOf(`${item.name} ${item.words}`).join(' ')} `.includes(phrase);
}

function summaryOf(item: DriveItem, wanted: string[]): string {
  const matches = (word: string) => wordsOf(word).some((part) => wanted.includes(part));
  const words = item.words.split(/\s+/);
  const start = Math.max(0, words.findIndex(matches) - 6);
  const shown = words.slice(start, start + 20).map((word) => {
    const escaped = escapeText(word);
    return matches(word) ? `<c0>${escaped}</c0>` : escaped;
  });
  return shown.join(' ') + (start + 20 < words.length ? ' <ddd/> ' : '');
}

function parseBody({ request }: Call) {
  try {
    return Body.parse(JSON.parse(request.body.toString())).requests[0];
  } catch {
    throw invalid('The search request is not valid.');
  }
}

export function searchRoute(call: Call): SimulatedReply {
  requireWorkAccount(call);
  requireScope(call, 'Files.Read.All', 'Sites.Read.All');
  allowOptions(call);
  const { query, from, size, sortProperties } = parseBody(call);
  if (query.queryString.split('"').length % 2 === 0) throw invalid('The query has an unclosed quote.');
  const tests = (query.queryString.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((term) => parseTerm(call, term));

  const found = call.tenant.drives
    .filter((drive) => call.tenant.isOpen(drive))
    .flatMap((drive) => drive.root.descendants)
    .filter((item) => !item.target && tests.every((test) => test(item)))
    .flatMap((item) => (call.behaviour.repeatsHits ? [item, item] : [item]));
  if (sortProperties) found.sort((a, b) => b.modified.localeCompare(a.modified));

  const hits = found.slice(from, from + size).map((item, index) => ({
    hitId: item.id,
    rank: from + index + 1,
    summary: summaryOf(item, wordsOf(query.queryString)),
    resource: { '@odata.type': '#microsoft.graph.driveItem', ...itemResource(call, item, 'search') },
  }));
  const container = { total: found.length, moreResultsAvailable: from + size < found.length };
  return json({ value: [{ hitsContainers: [{ ...container, ...(hits.length > 0 && { hits }) }] }] });
}
