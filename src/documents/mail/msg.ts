import { decompressRTF } from '@kenjiuno/decompressrtf';
import msgreader, { type FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';
import { MB } from '../../core/limits.ts';
import type { ReadOptions, TextReading } from '../types.ts';
import { mailbox, messageReading } from './message.ts';

/** The library unpacks into an array of numbers, which takes eight times the room. */
const LONGEST_RTF = 10 * MB;
const UTF8 = 65_001;

/** An Outlook message, appointment or contact. */
export function readMsg(bytes: Buffer, { encoding }: ReadOptions): TextReading {
  // The library can read a view's whole buffer, so it gets one that holds nothing else.
  const { buffer } = new Uint8Array(bytes);
  const parse = (ansiEncoding: string | undefined) => {
    const reader = new msgreader.default(buffer);
    reader.parserConfig = { ansiEncoding };
    return reader.getFileData();
  };
  // An older message has its text in a code page, which one of its own fields names.
  const unicode = parse(undefined);
  if (unicode.error) throw new Error(unicode.error);
  const message = parse(encoding ?? codePage(unicode.messageCodepage ?? unicode.internetCodepage));
  const recipients = (type: string) =>
    message.recipients
      ?.filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => mailbox(name, smtpAddress ?? email))
      .join(', ');
  return messageReading({
    subject: message.subject,
    headers: {
      From: mailbox(message.senderName, message.senderSmtpAddress ?? message.senderEmail),
      To: recipients('to'),
      Cc: recipients('cc'),
      Bcc: recipients('bcc'),
      Date: message.clientSubmitTime ?? message.messageDeliveryTime,
      Starts: message.apptStartWhole,
      Ends: message.apptEndWhole,
      Location: message.apptLocation,
    },
    html: message.bodyHtml ?? htmlOf(message),
    text: message.body,
    attachments: (message.attachments ?? [])
      .filter(({ attachmentHidden }) => !attachmentHidden)
      .map(({ fileName, name }) => fileName ?? name ?? 'a file without a name'),
  });
}

/** Outlook usually keeps a message's HTML wrapped in RTF. */
function htmlOf({ html, internetCodepage = UTF8, compressedRtf }: FieldsData): string | undefined {
  if (html) return iconv.decode(Buffer.from(html), codePage(internetCodepage));
  if (!compressedRtf || Buffer.from(compressedRtf).readUInt32LE(4) > LONGEST_RTF) return undefined;
  const rtf = Buffer.from(decompressRTF(Array.from(compressedRtf)));
  if (!rtf.subarray(0, 200).includes('\\fromhtml1')) return undefined;
  return deEncapsulateSync(rtf, { decode: iconv.decode, mode: 'html', warn: () => {} }).text.toString();
}

function codePage(number = 1252): string {
  if (number === UTF8) return 'utf-8';
  return iconv.encodingExists(`cp${number}`) ? `cp${number}` : 'windows-1252';
}
