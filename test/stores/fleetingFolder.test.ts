import { refuseFleetingFolder } from '../../nodes/shared/refuseFleetingFolder';

(process.platform === 'linux' ? describe : describe.skip)('a folder in memory', () => {
	it("is refused only if n8n's workflows would outlive it", async () => {
		await expect(refuseFleetingFolder('/dev/shm', 'postgresdb')).rejects.toThrow('would be lost');
		await expect(refuseFleetingFolder('/dev/shm', 'sqlite')).resolves.toBeUndefined();
	});
});
