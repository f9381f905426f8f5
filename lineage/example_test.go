package lineage_test

import (
	"fmt"
	"log"

	"tributary/lineage"
)

func Example() {
	statements, err := lineage.Parse(`
		insert into mart.sales (region, net)
		select s.region, sum(o.gross - o.tax)
		from raw.orders o join raw.shops s on o.shop_id = s.id
		group by 1`, lineage.Snowflake)
	if err != nil {
		log.Fatal(err)
	}
	result := statements[0].Resolve(nil)
	fmt.Println("reads", result.Reads)
	for _, edge := range result.Edges {
		fmt.Printf("%s.%s <- %s.%s (%s)\n", edge.To.Table, edge.To.Name, edge.From.Table, edge.From.Name, edge.Role)
	}
	// Output:
	// reads [raw.orders raw.shops]
	// mart.sales.region <- raw.shops.region (copy)
	// mart.sales.net <- raw.orders.gross (aggregation)
	// mart.sales.net <- raw.orders.tax (aggregation)
	// mart.sales.* <- raw.orders.shop_id (join)
	// mart.sales.* <- raw.shops.id (join)
	// mart.sales.* <- raw.shops.region (grouping)
}

func ExampleDialect_Mask() {
	masked := lineage.Postgres.Mask(nil, "select city, count(*) from users /* note */ where id in (7, 8, 9) group by 1")
	fmt.Println(string(masked))
	// Output: select city, count(*) from users where id in (?) group by 1
}
