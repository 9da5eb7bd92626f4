import { sha256 } from '../core/signing.ts';
import { GUID, type PageContent } from './model.ts';

/** A GUID from its first hyphen on. Ink is mostly digits, each of which could begin a whole one, so this is found far sooner. */
const GUID_TAIL = new RegExp(`-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}(?<=(${GUID}))`, 'gi');

function withoutGuids(text: string): string {
  let rest = '';
  let copied = 0;
  for (const { 0: tail, 1: guid, index } of text.matchAll(GUID_TAIL)) {
    const end = index + tail.length;
    if (end - guid!.length < copied) continue;
    rest += text.slice(copied, end - guid!.length);
    copied = end;
  }
  return rest + text.slice(copied);
}

/** A page is unchanged if this is. It leaves out the ids that Graph generates, which can differ between two reads. */
export const fingerprintOf = ({ html, inkml }: PageContent): string =>
  sha256(sha256(html.replace(/ id="\w+:\{[^"]*"/g, '')) + sha256(withoutGuids(inkml ?? '')));
