const claudeRedirects = [
  'https://claude.ai/api/mcp/auth_callback',
  'https://claude.com/api/mcp/auth_callback',
];

const builtInRedirects = [...claudeRedirects, 'http://localhost/callback', 'http://127.0.0.1/callback'];

const loopbackOrigin = /^(https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;

/** Native apps take any free port, and VS Code sends its bare origin with or without a slash. */
const comparable = (uri: string) => uri.replace(loopbackOrigin, '$1').replace(/^https?:\/\/[^/?#]+$/, '$&/');

/** Compares text rather than parsed URLs, so that no quirk of a parser can widen the list. */
export function isAllowedRedirect(uri: string, extra: string[]): boolean {
  return URL.canParse(uri) && [...builtInRedirects, ...extra].map(comparable).includes(comparable(uri));
}

/** Where an approval goes, as a person should see it. An app's own scheme says more than its host does. */
export function redirectHost(uri: string): string {
  const { protocol, host } = new URL(uri);
  return /^https?:$/.test(protocol) ? host : `${protocol}//${host}`;
}

/** Who receives an approval. Only the redirect can vouch for that: every app presents the same client id. */
export function recipientOf(uri: string): string {
  if (claudeRedirects.includes(uri)) return 'Claude';
  return loopbackOrigin.test(uri) ? 'an app on this computer' : redirectHost(uri);
}
