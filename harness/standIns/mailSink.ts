import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { waitFor } from '../waitFor';
import { listen, type Listening } from './listen';
import { parseMail, type MailContent } from './parseMail';

export interface Mail extends MailContent {
	/** Everyone it was delivered to, copies included. */
	to: string[];
}

export interface MailSink extends Listening {
	mails: Mail[];
	/** Addresses that it knows no mailbox for. */
	refused: string[];
	/** Addresses whose mail it keeps, and then hangs up before it says so. */
	hangsUpOn: string[];
	/** The data of n8n's `smtp` credential. */
	credential: object;
	/** The first mail that matches, whether it has come already or comes later. */
	awaitMail(matches?: (mail: Mail) => boolean): Promise<Mail>;
}

/** An SMTP server that keeps what it gets and sends nothing on. */
export async function startMailSink({ refusesLogin = false } = {}): Promise<MailSink> {
	const mails: Mail[] = [];
	const refused: string[] = [];
	const hangsUpOn: string[] = [];
	const server = await listen(
		createServer((socket) => converse(socket, { mails, refused, hangsUpOn }, refusesLogin)),
	);
	return {
		...server,
		mails,
		refused,
		hangsUpOn,
		credential: { host: '127.0.0.1', port: server.port, secure: false, disableStartTls: true },
		awaitMail: (matches = () => true) => waitFor('a mail', () => mails.find(matches)),
	};
}

function converse(
	socket: Socket,
	{ mails, refused, hangsUpOn }: Pick<MailSink, 'mails' | 'refused' | 'hangsUpOn'>,
	refusesLogin: boolean,
): void {
	let to: string[] = [];
	let message: string[] | undefined;

	function answer(line: string): string | undefined {
		if (message && line !== '.') {
			message.push(line.replace(/^\./, ''));
			return undefined;
		}
		if (message) {
			mails.push({ to, ...parseMail(message.join('\r\n')) });
			message = undefined;
			if (!to.some((address) => hangsUpOn.includes(address))) return '250 Kept';
			socket.end();
			return undefined;
		}
		const verb = line.slice(0, 4).toUpperCase();
		if (verb === 'EHLO' && refusesLogin) return '250-Mail sink\r\n250 AUTH PLAIN';
		if (verb === 'AUTH') return '535 Wrong password';
		if (verb === 'MAIL') to = [];
		if (verb === 'RCPT') {
			const address = line.slice(line.indexOf('<') + 1, line.lastIndexOf('>'));
			if (refused.includes(address)) return '550 No such mailbox';
			to.push(address);
		}
		if (verb === 'DATA') message = [];
		return { DATA: '354 Go on', QUIT: '221 Bye' }[verb] ?? '250 OK';
	}

	socket.write('220 Mail sink\r\n');
	createInterface({ input: socket, crlfDelay: Infinity })
		.on('error', () => socket.destroy())
		.on('line', (line) => {
			const reply = answer(line);
			if (reply) socket.write(`${reply}\r\n`);
		});
}
