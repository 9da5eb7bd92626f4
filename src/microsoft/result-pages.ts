import type { ServerResponse } from 'node:http';
import type { Failure, FailureCode } from '../core/failure.ts';
import { html, sendWebPage } from '../core/web-page.ts';
import type { SavedSignIn } from './token-cache.ts';

const STATUS: Partial<Record<FailureCode, number>> = {
  forbidden: 403,
  conflict: 403,
  unavailable: 503,
  store_unavailable: 503,
  unreadable: 500,
};

export function sendConnectedPage(response: ServerResponse, { account, scopes }: SavedSignIn): void {
  const has = (pattern: RegExp) => scopes.some((scope) => pattern.test(scope));
  const access = [
    has(/^Notes\.Read(Write)?$/) && `${has(/^Notes\.ReadWrite/) ? 'Read and edit' : 'Read'} your notebooks`,
    has(/^Notes\..*All$/) && `${has(/^Notes\.ReadWrite\.All/) ? 'Read and edit' : 'Read'} team notebooks`,
    has(/^Files/) && (account.personal ? 'Read OneDrive' : 'Read SharePoint and OneDrive'),
  ].filter((line) => line !== false);
  sendWebPage(response, 200, {
    title: 'Your Microsoft account is connected',
    body: html`<dl>
        <dt>Account</dt>
        <dd>${account.username}</dd>
        <dt>Access</dt>
        ${access.map((line) => html`<dd>${line}</dd>`)}
      </dl>
      <p>You can close this tab and carry on where you left off.</p>`,
  });
}

export function sendFailurePage(response: ServerResponse, failure: Failure): void {
  sendWebPage(response, STATUS[failure.code] ?? 400, {
    title: failure.code === 'bad_input' ? 'This link cannot be used' : 'The sign-in did not go through',
    body: html`<p>${withCode(failure.what)}</p>
      <h2>What to do</h2>
      <p>${withCode(failure.next)}</p>`,
  });
}

export function sendNoticePage(
  response: ServerResponse,
  status: number,
  title: string,
  notice: string,
): void {
  sendWebPage(response, status, { title, body: html`<p>${notice}</p>` });
}

/** Failures put commands between backticks. */
const withCode = (sentence: string) =>
  sentence.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
