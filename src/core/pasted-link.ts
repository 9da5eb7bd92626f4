import { unescape } from 'node:querystring';

/** Takes off what mail, chat, Markdown and HTML put around a link. */
export function unwrapLink(pasted: string): string {
  let text = pasted.trim().replace(/^\[.*\]\((.*)\)$/s, '$1');
  if (/^[<"'`“]/.test(text)) text = text.replace(/^[<"'`“]\s*|[>"'`”][.,;]?$/g, '').trim();
  // Encoded whole, as when it was a parameter of another link.
  for (let round = 0; round < 2 && /^(?:onenote|https?)%(?:25)?3A/i.test(text); round++)
    text = unescape(text);
  const url = URL.parse(text);
  const guarded = url?.hostname.endsWith('.safelinks.protection.outlook.com') && url.searchParams.get('url');
  return (guarded || text).replace(/&amp;(?=[\w-]+=|end\b)/g, '&');
}
