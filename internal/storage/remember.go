package storage

import "encoding/json"

// Remember returns the small result that is cached under key, as JSON. If there is none, it calls work and caches a success.
func Remember[T any](cache *Cache, key string, work func() (T, error)) (result T, err error) {
	if cached, ok := cache.Get(key); ok && len(cached) == 1 && json.Unmarshal(cached[0], &result) == nil {
		return result, nil
	}
	if result, err = work(); err != nil {
		return result, err
	}
	encoded, err := json.Marshal(result)
	if err == nil {
		cache.Put(key, encoded)
	}
	return result, err
}
