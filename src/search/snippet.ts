const LEAD = 70;
const LENGTH = 220;

/** One line of `text` around `start`, cut between words where the script has spaces. */
export function snippetAt(text: string, start: number): string {
  const from = Math.max(0, start - LEAD);
  const to = from + LENGTH;
  const lead = text.slice(from, start);
  const rest = text.slice(start, to);
  const opening = from > 0 ? `…${lead.replace(/^\S{0,20}\s+/, '')}` : lead;
  const closing = to < text.length ? `${rest.replace(/\s+\S{0,20}$/, '')}…` : rest;
  return (opening + closing)
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
