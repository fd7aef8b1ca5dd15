export function counted(count: number, noun: string): string {
	return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Rounded down, so that it never promises more time than there is. */
export function timeLeft(milliseconds: number): string {
	const minutes = Math.floor(milliseconds / 60_000);
	const hours = Math.floor(minutes / 60);
	if (minutes < 1) return 'Less than a minute left';
	if (hours < 1) return `${minutes} min left`;
	if (hours < 48) return `${hours} h ${minutes % 60} min left`;
	return `${Math.floor(hours / 24)} days left`;
}
