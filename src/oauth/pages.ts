import type { Response } from 'express';
import { html, sendWebPage } from '../core/web-page.ts';
import type { EndpointName } from '../mcp/endpoint.ts';
import { recipientOf, redirectHost } from './redirects.ts';
import type { Claims } from './tokens.ts';

interface AccessText {
  summary: string;
  can: string[];
  limit: string;
}

function accessText(endpoint: EndpointName, readOnly: boolean): AccessText {
  const readNotes = 'Read and search your notebooks, with their handwriting, pictures and attached files';
  const keepCopy = 'Choose which notebooks this server keeps a copy of, and save transcripts of handwriting';
  const notesStay = 'It cannot add, change or delete anything in OneNote.';
  switch (endpoint) {
    case 'main':
      return readOnly
        ? { summary: 'read your OneNote', can: [readNotes, keepCopy], limit: notesStay }
        : {
            summary: 'read and edit your OneNote',
            can: [readNotes, 'Create notebooks, sections and pages', 'Edit, move and delete pages', keepCopy],
            limit: 'Before it deletes or moves a page, this server keeps a copy.',
          };
    case 'onenote':
    case 'research':
      return {
        summary: 'read your OneNote',
        can: [
          'List your notebooks and the team notebooks that you can open',
          'Read and search the text of their pages',
        ],
        limit: notesStay,
      };
    case 'sharepoint':
      return {
        summary: 'read your SharePoint and OneDrive',
        can: [
          'Browse and search the sites, libraries and lists that you can open',
          'Read and download their files, and those in your OneDrive',
        ],
        limit: 'It cannot upload, change, share or delete anything.',
      };
  }
}

export function sendConsentPage(
  response: Response,
  consent: { asked: Claims<'consent'>; signed: string; endpoint: EndpointName; readOnly: boolean },
): void {
  const { asked, signed, endpoint, readOnly } = consent;
  const { summary, can, limit } = accessText(endpoint, readOnly);
  sendWebPage(response, 200, {
    title: `Allow ${recipientOf(asked.redirectUri)} to ${summary}?`,
    body: html`<p>Approve only if you have just started connecting it yourself.</p>
      <h2>It will be able to</h2>
      <ul>
        ${can.map((ability) => html`<li>${ability}</li>`)}
      </ul>
      <p>${limit}</p>
      <dl>
        <dt>Connector</dt>
        <dd>${asked.audience}</dd>
        <dt>Your answer goes to</dt>
        <dd>${redirectHost(asked.redirectUri)}</dd>
      </dl>
      ${asked.browser ? html`<p>Next you sign in to Microsoft, to show that the account is yours.</p>` : ''}
      <form method="post" action="/consent">
        <input type="hidden" name="request" value="${signed}" />
        <button type="submit" name="decision" value="deny">Deny</button>
        <button type="submit" name="decision" value="approve" class="primary">Approve</button>
      </form>
      <p class="quiet">
        The app never sees your Microsoft sign-in. Its access ends after 30 days without use, or when you
        revoke it with <code>onenote-mcp connections</code>.
      </p>`,
  });
}

export function sendRedirect(response: Response, url: string): void {
  response.set('Referrer-Policy', 'no-referrer').location(url).status(302).end();
}

export function sendProblemPage(response: Response, status: number, message: string): void {
  sendWebPage(response, status, {
    title: 'The app was not connected',
    body: html`<p>${message}</p>
      <p class="quiet">No access was given. You can close this page.</p>`,
  });
}
