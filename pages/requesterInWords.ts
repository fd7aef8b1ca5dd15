const SENDER = /^workflow:[^/]*\/(\w+):(.*)$/s;

const IN_WORDS: Record<string, (id: string) => string> = {
	chat: (id) => `chat visitor ${id.slice(0, 6)}`,
	several: () => 'several senders at once',
	mail: (id) => `mail from ${id}`,
	phone: (id) => `message from ${id}`,
	token: (id) => id,
};

/** A user as an approver should read it. One that the builder mapped is shown as it is. */
export function requesterInWords(user: string): string {
	const [, channel, id] = SENDER.exec(user) ?? [];
	if (!channel) return user;
	return Object.hasOwn(IN_WORDS, channel) ? IN_WORDS[channel](id) : `${channel} user ${id}`;
}
